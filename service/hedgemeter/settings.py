"""The operator's settings, read from the environment."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

import msgspec
import platformdirs

from hedgemeter.errors import Misconfigured

PREFIX = "HEDGEMETER_"
LISTS = ("api_keys", "cors_origins")


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """Each field is the variable `HEDGEMETER_<FIELD>`; lists are separated by commas."""

    redis_url: str | None = None
    data_dir: str = msgspec.field(default_factory=lambda: platformdirs.user_data_dir("hedgemeter"))
    api_keys: tuple[str, ...] = ()
    cors_origins: tuple[str, ...] = ()
    public_url: Annotated[str, msgspec.Meta(pattern="^https?://[^/]")] | None = None
    trusted_proxies: Annotated[int, msgspec.Meta(ge=0)] = 0
    retention_days: Annotated[float, msgspec.Meta(gt=0)] | None = None
    label_studio_url: Annotated[str, msgspec.Meta(pattern="^https?://[^/]")] | None = None
    label_studio_token: str | None = None

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        given: dict[str, str | list[str]] = {}
        for field in cls.__struct_fields__:
            if value := environment.get(PREFIX + field.upper(), "").strip():
                given[field] = value.replace(",", " ").split() if field in LISTS else value
        try:
            return msgspec.convert(given, cls, strict=False)
        except msgspec.ValidationError as error:
            cause, _, field = str(error).rstrip("`").partition(" - at `$.")
            raise Misconfigured(f"{PREFIX}{field.upper()} is not valid. {cause}.") from None

    @property
    def database_path(self) -> Path:
        return Path(self.data_dir) / "hedgemeter.sqlite3"

    def __repr__(self) -> str:
        # Most fields can hold a secret, and reprs end up in logs.
        return "Settings(…)"
