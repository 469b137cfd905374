"""The operator's settings, read from the environment."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
import platformdirs

from hedgemeter.errors import Misconfigured

PREFIX = "HEDGEMETER_"
LISTS = ("api_keys", "read_only_keys", "cors_origins", "webhook_hosts")
DRAIN_SECONDS = 5.0

_HOST = r"(\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9._-]+)(:\d+)?"
_SITE = rf"https?://{_HOST}"
Host = Annotated[str, msgspec.Meta(pattern=rf"^{_HOST}$")]
Origin = Annotated[str, msgspec.Meta(pattern=rf"^(\*|{_SITE})$")]
RootUrl = Annotated[str, msgspec.Meta(pattern=rf"^{_SITE}(/[^?#\s]*)?$")]
# msgspec would quote the pattern, which tells an operator little.
ADVICE = {
    "cors_origins": "Write each like https://app.example.org, with no path and no final slash",
    "public_url": "Write it like https://example.org or https://example.org/hedgemeter",
    "webhook_hosts": "Write each like hooks.example.org or hooks.example.org:8443",
    "log_level": "Choose info, warning or error",
}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """Each field is the variable `HEDGEMETER_<FIELD>`; lists are separated by commas."""

    redis_url: str | None = None
    data_dir: str = msgspec.field(default_factory=lambda: platformdirs.user_data_dir("hedgemeter"))
    api_keys: tuple[str, ...] = ()
    read_only_keys: tuple[str, ...] = ()
    cors_origins: tuple[Origin, ...] = ()
    webhook_hosts: tuple[Host, ...] = ()
    public_url: RootUrl | None = None
    trusted_proxies: Annotated[int, msgspec.Meta(ge=0)] = 0
    retention_days: Annotated[float, msgspec.Meta(gt=0, le=36_500)] | None = None
    drain_seconds: Annotated[float, msgspec.Meta(ge=0, le=3600)] | None = None
    memory_mb: Annotated[int, msgspec.Meta(ge=256, le=2**30)] | None = None
    spool_mb: Annotated[int, msgspec.Meta(ge=16, le=2**30)] = 6144
    log_level: Literal["info", "warning", "error"] = "info"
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
            cause, _, place = str(error).rstrip("`").partition(" - at `$.")
            field = place.partition("[")[0]
            cause = ADVICE.get(field, cause)
            raise Misconfigured(f"{PREFIX}{field.upper()} is not valid. {cause}.") from None

    @property
    def every_key(self) -> tuple[str, ...]:
        return (*self.api_keys, *self.read_only_keys)

    @property
    def database_path(self) -> Path:
        return Path(self.data_dir) / "hedgemeter.sqlite3"

    @property
    def draining_time(self) -> float:
        if self.drain_seconds is not None:
            return self.drain_seconds
        # With SQLite there is no other replica for a load balancer to turn to.
        return DRAIN_SECONDS if self.redis_url else 0.0

    def __repr__(self) -> str:
        # Most fields can hold a secret, and reprs end up in logs.
        return "Settings(…)"
