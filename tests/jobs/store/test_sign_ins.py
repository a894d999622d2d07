"""When a sign-in ends."""

from hazprobe_jobs.settings import key_digest
from hazprobe_jobs.store import sign_ins
from hazprobe_jobs.store.sign_ins import SignIns

OLD, NEW, OTHER = map(key_digest, ["old", "new", "other"])
HOLDERS = {OLD: "ash", NEW: "ash", OTHER: None}


def test_a_sign_in_ends_with_its_key_though_its_owner_has_another(store):
    token = SignIns(store.database, HOLDERS).begin(OLD)

    assert SignIns(store.database, HOLDERS).digest_of(token) == OLD
    assert SignIns(store.database, {NEW: "ash"}).digest_of(token) is None
    assert SignIns(store.database, {OLD: "tephra"}).digest_of(token) is None


def test_a_sign_in_ends_with_age(store, monkeypatch):
    signed = SignIns(store.database, HOLDERS)
    token = signed.begin(OLD)

    monkeypatch.setattr(sign_ins, "LONGEST_SECONDS", 0)

    assert signed.digest_of(token) is None


def test_too_many_sign_ins_end_only_that_owners_oldest(store, monkeypatch):
    monkeypatch.setattr(sign_ins, "MOST_OF_AN_OWNER", 2)
    signed = SignIns(store.database, HOLDERS)

    tokens = [signed.begin(digest) for digest in (OTHER, OLD, OLD, NEW)]

    assert [signed.digest_of(token) for token in tokens] == [OTHER, None, OLD, NEW]
