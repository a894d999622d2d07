"""A refused form in the store: whose it is, what it costs, and when it goes."""

from hazprobe.uploads import InMemory
from hazprobe_jobs.store.files import Draft
from hazprobe_jobs.store.kept_forms import KEPT_HOURS, keep_form, kept_form, let_go


def refuse(store, size, owner="ash"):
    """Keep a form with one file of `size` bytes, and end the request's own draft."""
    draft = Draft(owner)
    [file] = store.files.gather(draft, {"label": InMemory("table.csv", bytes(size))}).values()
    store.files.write(draft)
    form_id = keep_form(store, draft, "once", b"typed", [file.id])
    store.database.run("draft", draft.id, 0)
    store.files.sweep()
    return form_id, file.id


def test_a_form_counts_toward_its_owners_share_until_it_expires_by_itself(store):
    first, file_id = refuse(store, 1000)
    assert (kept_form(store, "ash", first), kept_form(store, "tephra", first)) == (b"typed", None)
    assert kept_form(store, "ash", file_id) is None
    assert store.ledger().files["ash"] == 1005

    refuse(store, 300)
    refuse(store, 70, "tephra")
    assert store.ledger().files == {"ash": 310, "tephra": 75}
    let_go(store, "tephra", "once")
    assert store.ledger().files == {"ash": 310, "tephra": 5}

    redis = store.database.redis
    for holder, end in redis.zrange("hazprobe:drafts", 0, -1, withscores=True):
        redis.zadd("hazprobe:drafts", {holder: end - KEPT_HOURS * 3_600_000})
    store.files.sweep()
    assert kept_form(store, "ash", first) is None
    assert store.ledger().files.total() == store.ledger().stored.total() == 0
    assert store.files.contents.piece_names() == []
