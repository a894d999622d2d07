import asyncio
import tempfile

import pytest
from fastapi import Request

from hazprobe_service import spool
from hazprobe_service.problems import RefusalError


@pytest.fixture(autouse=True)
def temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def request_of(*, more_body):
    """A request that sends one chunk, and then nothing."""
    messages = asyncio.Queue()
    messages.put_nowait({"type": "http.request", "body": b"{}", "more_body": more_body})
    return Request({"type": "http", "headers": []}, messages.get)


def test_a_killed_apis_files_are_removed_and_a_live_ones_are_kept(tmp_path):
    (tmp_path / f"{spool.PREFIX}left").write_text("{}")

    async def clear_during_a_request():
        async with spool.spooled(request_of(more_body=False)) as body:
            spool.remove_abandoned()
            assert list(tmp_path.iterdir()) == [body]

    asyncio.run(clear_during_a_request())


def test_a_body_that_stops_coming_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "SILENCE_SECONDS", 0.05)

    with pytest.raises(RefusalError) as refusal:
        asyncio.run(spool.spooled(request_of(more_body=True)).__aenter__())

    assert refusal.value.status == 408
    assert not list(tmp_path.iterdir())
