"""Who is signed in. A browser has a random token, and Redis has a mark made of that token and a key.

So neither reveals the key, a copy of Redis signs nobody in, and a key that is removed matches no mark.
"""

import hmac
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass

from hazprobe_jobs.store.database import Database

LONGEST_SECONDS = 7 * 86_400
MOST_OF_AN_OWNER = 1000  # They take memory that no share counts.


@dataclass(frozen=True)
class SignIns:
    database: Database
    holders: Mapping[bytes, str | None]
    """Each key's owner, by the key's digest. None is the operator."""

    def begin(self, digest: bytes) -> str:
        """Return a new token for this key. The owner's oldest sign-ins end if there are too many."""
        token = secrets.token_urlsafe()
        marks, mark = self._place(digest, token)
        pipeline = self.database.redis.pipeline().zadd(marks, {mark: time.time()})
        pipeline.zremrangebyrank(marks, 0, -MOST_OF_AN_OWNER - 1).expire(marks, LONGEST_SECONDS).execute()
        return token

    def digest_of(self, token: str) -> bytes | None:
        """Return the digest of the key that the token stands for, if it still does."""
        pipeline, earliest = self.database.redis.pipeline(False), time.time() - LONGEST_SECONDS
        for digest in self.holders:
            pipeline.zscore(*self._place(digest, token))
        times = zip(self.holders, pipeline.execute(), strict=True)
        return next((digest for digest, began in times if began and began > earliest), None)

    def end(self, token: str) -> None:
        if digest := self.digest_of(token):
            self.database.redis.zrem(*self._place(digest, token))

    def _place(self, digest: bytes, token: str) -> tuple[str, bytes]:
        return f"hazprobe:sign-ins:{self.holders[digest] or ''}", hmac.digest(
            token.encode(), digest, "sha256"
        )
