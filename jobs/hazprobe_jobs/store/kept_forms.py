"""Forms that were refused, kept for a while so that their owner can mend them.

What was typed is a file like any other. It and the form's own files are held by drafts that nobody renews,
so they count toward the owner's share, and the sweep lets go of them.
"""

import hashlib
import json
from collections.abc import Sequence

from hazprobe.uploads import InMemory
from hazprobe_jobs.store.files import Draft
from hazprobe_jobs.store.jobs import JobStore

KEPT_HOURS = 6
_LEASE = KEPT_HOURS * 3600 * 1000
_LABEL = "form"


def keep_form(store: JobStore, draft: Draft, token: str, typed: bytes, file_ids: Sequence[str]) -> str:
    """Keep what was typed, and return its id. The files take the place of those that the form had before.

    `token` names the form through all its refusals. `draft` holds the files, so none is lost in between.
    """
    if file_ids:  # A form that was too large to be read has none, and its owner goes back to the one before.
        let_go(store, draft.owner, token)
        _hold(store, _holder(draft.owner, token), draft.owner, file_ids)
    own = Draft(draft.owner, draft.id)
    [file] = store.files.gather(own, {_LABEL: InMemory(_LABEL, typed)}).values()
    store.files.write(own)
    _hold(store, f"form:{file.id}", draft.owner, [file.id])
    return file.id


def kept_form(store: JobStore, owner: str, form_id: str) -> bytes | None:
    """Return what was typed, or None if it has expired or is another owner's."""
    if store.files.owners([form_id]) == {form_id: owner}:
        for file in store.files.records([form_id]):
            if file.label == _LABEL:
                return b"".join(store.files.contents.read(file))
    return None


def let_go(store: JobStore, owner: str, token: str) -> None:
    """Let go of a form's files. Those that a job now holds last as long as that job."""
    store.database.run("draft", _holder(owner, token), 0)


def _hold(store: JobStore, holder: str, owner: str, file_ids: Sequence[str]) -> None:
    store.database.run("hold", holder, owner, _LEASE, 0, json.dumps(file_ids), "[]")


def _holder(owner: str, token: str) -> str:
    return f"form:{hashlib.sha256(json.dumps([owner, token]).encode()).hexdigest()}"
