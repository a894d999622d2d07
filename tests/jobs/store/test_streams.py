import pytest
import redis

from hazprobe_jobs.store.database import CHUNK_BYTES, compress
from hazprobe_jobs.store.streams import BLOCK_BYTES, StoredValue
from tests.live.store import noise

VALUE = noise(3 * CHUNK_BYTES) + bytes(8 * CHUNK_BYTES)


def stored(store, value):
    chunks = [value[start : start + CHUNK_BYTES] for start in range(0, len(value), CHUNK_BYTES)]
    store.database.redis.rpush("value", *chunks)
    return StoredValue.at(store.database, "value")


@pytest.mark.parametrize("pack", [compress, bytes], ids=["compressed", "format 1"])
def test_a_value_comes_whole_in_small_blocks_and_not_at_all_once_redis_is_lost(store, pack):
    value = stored(store, pack(VALUE))

    blocks = list(value.blocks())
    assert b"".join(blocks) == VALUE
    assert max(map(len, blocks)) == BLOCK_BYTES
    assert (value.plain_bytes, value.stored_bytes) == (len(VALUE), len(pack(VALUE)))

    next(reading := value.blocks())
    store.database.redis.shutdown(nosave=True)
    with pytest.raises(redis.ConnectionError):
        list(reading)


def test_a_frame_that_stops_short_is_not_taken_for_a_whole_one():
    with pytest.raises(EOFError):
        list(StoredValue.in_memory(compress(VALUE)[: 2 * CHUNK_BYTES]).blocks())
