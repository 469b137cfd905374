"""The API key of a single-machine installation."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from hedgemeter.errors import Misconfigured
from hedgemeter.settings import Settings

KEY_BYTES = 24
OWNER_ONLY = 0o600


def key_path(settings: Settings) -> Path:
    return Path(settings.data_dir) / "api-key"


def local_key(settings: Settings) -> str:
    """The key that is kept beside the SQLite file. The first call makes it."""
    if settings.redis_url:
        raise Misconfigured(
            "With Redis, every replica must be given the same keys. Set HEDGEMETER_API_KEYS, "
            "for example to the output of `openssl rand -hex 24`."
        )
    path = key_path(settings)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, OWNER_ONLY)
        with os.fdopen(descriptor, "w") as file:
            file.write(secrets.token_hex(KEY_BYTES))
    if key := path.read_text().strip():
        return key
    raise Misconfigured(f"{path} is empty. Delete it to get a new key.")
