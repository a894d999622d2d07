"""A job's settings in its form's words, by which a person tells it from others in a list."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from hazprobe.wording import counted, short
from hazprobe_jobs.store.records import JobRecord
from hazprobe_service.pages.fields import JSON_FIELD, form_of
from hazprobe_service.pages.filled import as_typed
from hazprobe_service.pages.questions import question_asked

MOST_SETTINGS = 24  # Every step reads the record that holds them.

Setting = tuple[str, str]
"""A label and a value."""


def settings_of(process_id: str, inputs: Mapping[str, Any]) -> list[Setting]:
    form = form_of(process_id, question_asked(process_id, inputs).about)
    typed, long = as_typed(form, inputs)
    others = json.loads(typed.pop(JSON_FIELD, "{}"))
    labels = form.labels
    settings = [(labels[name], "; ".join(text.splitlines())) for name, text in typed.items()]
    settings += [(name, json.dumps(value, ensure_ascii=False)) for name, value in others.items()]
    settings += [
        (name, counted(len(value), "row") if isinstance(value, list) else "given as JSON")
        for name, value in long.items()
    ]
    return [(label, short(text)) for label, text in settings[:MOST_SETTINGS]]


def shared_settings(records: Sequence[JobRecord]) -> dict[str, set[Setting]]:
    """Return, for each process, the settings that all its jobs among these have in common."""
    shared: dict[str, set[Setting]] = {}
    for record in records:
        if own := set(record.settings or ()):
            shared[record.process] = shared.get(record.process, own) & own
    return shared
