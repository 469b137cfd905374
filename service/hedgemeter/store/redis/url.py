"""What `HEDGEMETER_REDIS_URL` says.

No message here quotes the URL: a password with a stray `/` or `?` ends up in any part of it.
"""

import re
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec
from redis.backoff import NoBackoff
from redis.retry import Retry

from hedgemeter.errors import Misconfigured

Address = tuple[str, int]
Topology = Literal["standalone", "sentinel", "cluster"]
Seconds = Annotated[float, msgspec.Meta(ge=0.01, le=3600)]

URL = re.compile(
    r"""
    (?P<scheme> rediss? ) (?: \+ (?P<topology> sentinel | cluster ) )? ://
    (?: (?P<username> [^:/?\#]* ) : (?P<password> [^/?\#]* ) @ )?
    (?P<hosts> [^@/?\#]+ )
    (?P<path> /[^@?\#]* )?
    (?: \? (?P<query> [^\#]* ) )?
    """,
    re.VERBOSE,
)
PATHS = {
    "standalone": re.compile(r"(/(?P<db>\d*))?"),
    "sentinel": re.compile(r"/(?P<service>[^/]+)(/(?P<db>\d*))?"),
    "cluster": re.compile(r"(/0?)?"),
}
FORMS = (
    "Write redis://[user:password@]host[:port][/db], "
    "redis+sentinel://[user:password@]host[:port],.../service[/db] or "
    "redis+cluster://[user:password@]host[:port],... with rediss in place of redis for TLS, "
    "and percent-encode the password."
)


class UrlOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The query string. Options that redis-py also has keep its names."""

    durability: Literal["appendonly", "replicas"] = "appendonly"
    min_replicas: Annotated[int, msgspec.Meta(ge=0)] | None = None
    socket_timeout: Seconds = 2.0
    socket_connect_timeout: Seconds = 1.0
    sentinel_username: str | None = None
    sentinel_password: str | None = None
    ssl_ca_certs: str | None = None
    ssl_certfile: str | None = None
    ssl_keyfile: str | None = None
    ssl_check_hostname: bool = True

    @property
    def tls_files(self) -> dict[str, str]:
        names = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
        return {name: path for name in names if (path := getattr(self, name))}


@dataclass(frozen=True, repr=False)
class RedisUrl:
    """A parsed Redis URL."""

    topology: Topology
    tls: bool
    addresses: tuple[Address, ...]
    username: str | None
    password: str | None
    service: str
    db: int
    options: UrlOptions

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (url := URL.fullmatch(text)):
            raise _invalid(FORMS)
        topology = url["topology"] or "standalone"
        if not (path := PATHS[topology].fullmatch(url["path"] or "")):
            raise _invalid(FORMS)
        default_port = 26379 if topology == "sentinel" else 6379
        addresses = tuple(_address(host, default_port) for host in url["hosts"].split(","))
        if topology == "standalone" and len(addresses) > 1:
            raise _invalid(FORMS)
        tls = url["scheme"] == "rediss"
        return cls(
            topology=msgspec.convert(topology, Topology),
            tls=tls,
            addresses=addresses,
            username=unquote(url["username"] or "") or None,
            password=unquote(url["password"] or "") or None,
            service=unquote(path.groupdict().get("service", "")),
            db=int(path.groupdict().get("db") or 0),
            options=_options(url["query"] or "", tls),
        )

    def connection_arguments(self) -> dict[str, Any]:
        """The arguments of redis-py's connections to a server that holds data."""
        arguments: dict[str, Any] = {
            "username": self.username,
            "password": self.password,
            "socket_timeout": self.options.socket_timeout,
            "socket_connect_timeout": self.options.socket_connect_timeout,
            "socket_keepalive": True,
            # The shape of a reply must not depend on the server.
            "protocol": 2,
            # `RedisClient` repeats a whole exchange, so that a write and its WAIT stay together.
            "retry": Retry(NoBackoff(), 0),
        }
        if self.tls:
            arguments |= self.options.tls_files
            arguments["ssl_check_hostname"] = self.options.ssl_check_hostname
            # Python 3.13 also demands extensions that some hosted certificates lack.
            arguments["ssl_exclude_verify_flags"] = [ssl.VERIFY_X509_STRICT]
        return arguments

    def discovery_arguments(self) -> dict[str, Any]:
        """The arguments of the connections that look for masters. They give up sooner."""
        return self.connection_arguments() | {
            "ssl": self.tls,
            "socket_timeout": self.options.socket_connect_timeout,
        }


def _address(host: str, default_port: int) -> Address:
    try:
        parts = urlsplit(f"//{host}")
        # Sockets would refuse a malformed name only on connecting, and not with an OSError.
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise _invalid(FORMS) from None
    if not name:
        raise _invalid(FORMS)
    return name, port or default_port


def _options(query: str, tls: bool) -> UrlOptions:
    # A plus sign is far likelier to be part of a password than to stand for a space.
    given = dict(parse_qsl(query.replace("+", "%2B"), keep_blank_values=True))
    if given.keys() - UrlOptions.__struct_fields__:
        raise _invalid(f"The options are {', '.join(UrlOptions.__struct_fields__)}.")
    if not tls and any(name.startswith("ssl_") for name in given):
        raise _invalid("TLS options need a scheme that starts with rediss.")
    try:
        options = msgspec.convert(given, UrlOptions, strict=False)
    except msgspec.ValidationError as error:
        raise _invalid(f"{error}.") from None
    for name, path in options.tls_files.items():
        if not Path(path).is_file():
            raise _invalid(f"{name} must be the path of a file.")
    return options


def _invalid(fix: str) -> Misconfigured:
    return Misconfigured(f"HEDGEMETER_REDIS_URL is not valid. {fix}")
