"""A form as a browser sent it: its text, its new files, and what it keeps from before."""

import asyncio
import json
from pathlib import Path
from typing import Any

from hazprobe.errors import HazprobeError
from hazprobe.uploads import Uploads
from hazprobe.wording import first_few, short
from hazprobe_jobs.store.errors import InputsNotKeptError, NoSuchJobError
from hazprobe_jobs.store.files import Draft, label_of
from hazprobe_jobs.store.jobs import Submission
from hazprobe_service.forms import read_form
from hazprobe_service.intake import Order, checked
from hazprobe_service.job_files import FilesByPart, fetched, joined, own_store, record_uploads
from hazprobe_service.pages.checking import FormCheck
from hazprobe_service.pages.faults import Faults
from hazprobe_service.pages.fields import JSON_FIELD
from hazprobe_service.pages.filled import Filled, as_typed, in_words
from hazprobe_service.problems import refusal_of

Texts = dict[str, list[str]]
"""The values of a form's controls but its files, by their names."""


def check_form(filled: Filled, order: Order, body: Path) -> tuple[Filled, Submission | None]:
    """Fill an empty form from the request's body. The order's draft then holds all the form's files."""
    sent = asyncio.run(read_form(order.form_type or "", body))
    uploads = {part.name: sent.pop(part.name) for part in filled.form.parts if part.name in sent}
    texts = {name: [each.content.decode(errors="replace") for each in own] for name, own in sent.items()}
    faults, submission = Faults(filled.form), None
    filled.typed = typed_in(filled, texts)
    carried = _carried(filled, texts, uploads, order.draft.owner, faults)
    kept = _kept_files(filled, texts, uploads, order.draft, faults)
    files = joined(kept, _new_files(uploads, order.draft, faults))
    filled.keep(files)
    try:
        with fetched(kept, body) as copies:
            check = FormCheck(filled, carried, joined(copies, uploads), faults)
            submission = check.attempt(lambda execution: checked(order, execution, files, check.uploads))
    except (HazprobeError, OSError) as error:
        faults.add("", str(refusal_of(error)))
    filled.faults = faults.in_order()
    return filled, submission


def typed_in(filled: Filled, texts: Texts) -> dict[str, str]:
    """Return the text of each field. An answer about a column becomes a line of the mapping of its file."""
    form = filled.form
    typed = {
        name: texts[name][0] for name in (JSON_FIELD, *(each.name for each in form.fields)) if name in texts
    }
    mappings = {field.flag.path: field.name for field in form.fields}
    for name, (header, *_) in texts.items():
        for part in form.parts:
            if name.startswith(start := f"column-{part.name}-") and (mapping := mappings.get(part.columns)):
                column, lines = name.removeprefix(start), typed.get(mapping, "").splitlines()
                others = [line for line in lines if line.partition("=")[0].strip() != column]
                typed[mapping] = "\n".join([*others, f"{column} = {header}"])
    return typed


def _carried(filled: Filled, texts: Texts, uploads: Uploads, owner: str, faults: Faults) -> dict[str, Any]:
    """Return the long inputs that the form keeps from its job. A file replaces the rows of its own part."""
    names = [name for name in texts.get("carry", ()) if name not in uploads and f"stored-{name}" not in texts]
    if not names:
        return {}
    try:
        request = own_store().request(own_store().to_rerun(owner, filled.job).id)
    except (NoSuchJobError, InputsNotKeptError):
        faults.add(
            "", "The job that this form began from was deleted, and its own rows with it. Give them anew"
        )
        return {}
    _, long = as_typed(filled.form, json.loads(request)["inputs"])
    carried = {name: long[name] for name in names if name in long}
    filled.carried = {name: in_words(value) for name, value in carried.items()}
    return carried


def _kept_files(filled: Filled, texts: Texts, uploads: Uploads, draft: Draft, faults: Faults) -> FilesByPart:
    """Hold the files that are ticked or chosen from the store, but for those that a newer one replaces."""
    store, kept = own_store().files, FilesByPart()
    for part in filled.form.parts:
        # Each value is a file's id and its name.
        ticked, stored = (
            dict(text.partition(" ")[::2] for text in texts.get(f"{kind}-{part.name}", ()))
            for kind in ("keep", "stored")
        )
        new = {short(file.name) for file in uploads.get(part.name, ())}
        if part.repeatable:
            names = {id: name for id, name in ticked.items() if name not in stored.values()} | stored
            names = {id: name for id, name in names.items() if name not in new}
        elif new and stored:
            faults.add(
                part.name, "takes one file, and both a new and a stored one were chosen. The new one is kept"
            )
            names = {}
        else:
            names = {} if new else stored or ticked
        sent = [file for file in store.records(names) if file.label == label_of(file.name, file.sha256)]
        kept[part.name] = store.hold(draft, sent)
        for file_id in names.keys() - {file.id for file in kept[part.name]}:
            faults.add(part.name, "is no longer kept here. Choose it again", short(names[file_id]))
            faults.leave_out(part.name)
    return kept


def _new_files(uploads: Uploads, draft: Draft, faults: Faults) -> FilesByPart:
    try:
        files = record_uploads(uploads, draft)
        own_store().files.write(draft)
    except HazprobeError as error:
        faults.add("", str(refusal_of(error)))
        for part, own in uploads.items():
            faults.add(
                part, "could not be kept. Choose it again", first_few([short(each.name) for each in own])
            )
        return {}
    return files
