"""How the service is set up. Each field is an environment variable: `port` is HAZPROBE_PORT."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote, unquote, urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from hazprobe.errors import HazprobeError
from hazprobe.limits import limits

LONGEST_SOCKET_PATH = 100  # macOS takes 104 bytes, Linux 108
LOCAL_OWNER = "local"


class SetupError(HazprobeError):
    """The service cannot start as it is set up."""


def key_digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="HAZPROBE_", env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)
    workers: PositiveInt = Field(default_factory=_cores)
    data_dir: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] = Field(
        default_factory=lambda: user_data_path("hazprobe")
    )
    redis_url: SecretStr | None = None
    redis_password: SecretStr | None = None
    redis_max_memory: ByteSize = Field(default=ByteSize(2 * 2**30), ge=4 * 2**20)
    min_free_disk: ByteSize = ByteSize(256 * 2**20)
    files_url: str | None = None
    file_allowance: ByteSize = ByteSize(0)
    callback_hosts: Annotated[frozenset[tuple[str, int | None]], NoDecode] = frozenset()
    """Each has a port, unless any will do."""
    api_keys: Annotated[dict[bytes, str], NoDecode] = {}
    """Owners, by the SHA-256 of their keys."""
    operator_key: SecretStr | None = None
    retention_days: PositiveFloat | None = None
    lease_seconds: float = Field(default=10, ge=1)
    time_limit_seconds: PositiveFloat = 600
    max_job_seconds: PositiveFloat = 7200
    shutdown_seconds: float = Field(default=5, ge=0)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    @field_validator("api_keys", mode="before")
    @classmethod
    def _digest_keys(cls, text: object) -> object:
        if not isinstance(text, str):
            return text
        owners: dict[bytes, str] = {}
        for number, entry in enumerate(text.strip().removesuffix(",").split(","), start=1):
            owner, _, key = (word.strip() for word in entry.partition(":"))
            if not (owner and key and key.isascii()):
                raise ValueError(f"entry {number} is not owner:key, with a key in ASCII")
            if owners.setdefault(key_digest(key), owner) != owner:
                raise ValueError(f"entry {number} repeats the key of another owner")
        return owners

    @field_validator("redis_url")
    @classmethod
    def _check_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            from hazprobe_jobs.store.redis_url import read_url  # redis-py is slow to import

            read_url(url.get_secret_value())
        return url

    @field_validator("files_url")
    @classmethod
    def _check_files_url(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"s3://[\w.-]+(/[^?#]*)?|file:///[^?#]+", url):
            raise ValueError("is not like s3://BUCKET/PREFIX or file:///FOLDER")
        return url

    @field_validator("callback_hosts", mode="before")
    @classmethod
    def _split_hosts(cls, text: object) -> object:
        if not isinstance(text, str):
            return text
        hosts = set()
        for number, entry in enumerate(text.lower().replace(",", " ").split(), start=1):
            if not (match := re.fullmatch(r"([\w.-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?", entry)):
                raise ValueError(f"entry {number} is not like host or host:port")
            hosts.add((match[1].strip("[]"), int(match[2]) if match[2] else None))
        return hosts

    @property
    def files_folder(self) -> Path | None:
        """Where files are kept, unless that is an S3 store."""
        if not self.files_url:
            return self.data_dir / "files"
        parts = urlsplit(self.files_url)
        return Path(unquote(parts.path)) if parts.scheme == "file" else None

    @property
    def owners(self) -> set[str]:
        return set(self.api_keys.values()) or {LOCAL_OWNER}

    @property
    def socket_path(self) -> Path:
        """Where the embedded Redis listens: in the data folder, unless that path is too long for a socket."""
        path = self.data_dir / "redis" / "socket"
        if len(bytes(path)) <= LONGEST_SOCKET_PATH:
            return path
        return Path(f"/tmp/hazprobe-{os.getuid()}-{hashlib.sha256(bytes(path)).hexdigest()[:16]}/socket")

    @property
    def has_private_socket_folder(self) -> bool:
        """Whether the socket's folder exists, and no other user can reach into it."""
        try:
            folder = self.socket_path.parent.lstat()
        except OSError:
            return False
        return folder.st_uid == os.getuid() and not folder.st_mode & 0o077

    @property
    def store_url(self) -> str:
        if not self.redis_url:
            return f"unix://{quote(str(self.socket_path))}"
        url = self.redis_url.get_secret_value()
        if not self.redis_password:
            return url
        # A password that the URL has already comes first, and so stands.
        return f"{url}{'&' if '?' in url else '?'}password={quote(self.redis_password.get_secret_value())}"


def load_limits() -> None:
    with _naming_faults():
        limits()


def load_settings() -> Settings:
    load_limits()
    with _naming_faults():
        return Settings()


@contextmanager
def _naming_faults() -> Iterator[None]:
    """Name a bad setting, but never its value, which may be a secret."""
    try:
        yield
    except ValidationError as error:
        faults = (
            f"HAZPROBE_{str(item['loc'][0]).upper()}: {item['msg'].removeprefix('Value error, ')}"
            for item in error.errors()
        )
        raise SetupError("; ".join(faults)) from None
