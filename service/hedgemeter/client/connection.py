"""Send calls over HTTP, retry them where that is safe, and turn replies into values or errors."""

import logging
import random
import sys
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from http import HTTPStatus
from itertools import count
from typing import IO, Any, NoReturn, Self, TypeVar, cast
from urllib.parse import quote

import httpx
import msgspec
from tqdm import tqdm

from hedgemeter import errors
from hedgemeter.class_names import class_name
from hedgemeter.proxy import proxy_for

T = TypeVar("T")

JSON = "application/json"
PARQUET = "application/vnd.apache.parquet"
PAGE_SIZE = 500
BLOCK_BYTES = 2**20
QUIET_SECONDS = 1
"""Work that takes less time shows no progress bar."""
CONNECT_SECONDS = 5
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 30
TEMPORARY = {
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
}

logger = logging.getLogger("hedgemeter")


class Unauthorized(errors.HedgemeterError):
    """The key is missing or wrong, or may not make this call."""


class UnexpectedReply(errors.HedgemeterError):
    """The reply is not one that this client knows: a fault in the service, or another server's."""


ERRORS: dict[int, type[errors.HedgemeterError]] = {
    HTTPStatus.BAD_REQUEST: errors.InvalidInput,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: errors.TooLarge,
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE: errors.UnsupportedFormat,
    HTTPStatus.UNPROCESSABLE_ENTITY: errors.InvalidInput,
    HTTPStatus.UNAUTHORIZED: Unauthorized,
    HTTPStatus.FORBIDDEN: Unauthorized,
    HTTPStatus.NOT_FOUND: errors.NotFound,
    HTTPStatus.CONFLICT: errors.Conflict,
}


class _Problem(msgspec.Struct):
    """The parts of a problem reply that an exception keeps."""

    detail: str
    field: str | None = None
    row: int | None = None


class Connection:
    """A pool of connections to one service.

    Every call is safe to send again: a POST carries an `Idempotency-Key` that its attempts share.
    """

    is_local = False
    """Whether the service is on this machine, and stops with its last user."""

    def __init__(
        self,
        url: str,
        key: str | None,
        timeout: float,
        retries: int,
        progress: bool | None,
        transport: httpx.BaseTransport | None,
    ) -> None:
        self.url = _checked_url(url)
        is_watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self.progress = is_watched if progress is None else progress
        self._retries = retries
        self._http = httpx.Client(
            base_url=self.url,
            headers=_authorization(key),
            timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            transport=transport or _transport_to(httpx.URL(self.url)),
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _get(self, reply: type[T], /, *parts: str, **query: Any) -> T:
        return self._call(reply, "GET", *parts, query=query)

    def _post(self, reply: type[T], /, *parts: str, **body: Any) -> T:
        return self._call(reply, "POST", *parts, body=body)

    def _patch(self, reply: type[T], /, *parts: str, **body: Any) -> T:
        return self._call(reply, "PATCH", *parts, body=body)

    def _delete(self, *parts: str, **query: Any) -> None:
        self._call(str, "DELETE", *parts, query=query)

    def _every(self, page_type: type[Any], *parts: str, **query: Any) -> Iterator[Any]:
        """The items of a list, fetched a page at a time. They are a page's first field."""
        after = ""
        while after is not None:
            page = self._get(page_type, *parts, after=after or None, limit=PAGE_SIZE, **query)
            yield from getattr(page, page.__struct_fields__[0])
            after = page.next

    def _call(
        self,
        reply: type[T],
        method: str,
        *parts: str,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        file: tuple[str, IO[bytes]] | bytes | None = None,
        form: Mapping[str, str] | None = None,
        within: float | None = None,
    ) -> T:
        """The reply as an instance of `reply`, less any field that it does not have.

        Args:
            parts: The segments of the path under /v1.
            query: Its parameters that are None are left out.
            body: It is sent as JSON.
            file: A file's name and content, or else Parquet.
            form: Fields to send beside the file.
            within: Seconds for a single attempt, in place of the usual timeout and retries.
        """
        request = self._http.build_request(
            method,
            path := _path(parts),
            params={name: _parameter(name, v) for name, v in without_none(query or {}).items()},
            timeout=within or self._http.timeout,
            **_payload(body, file, form),
        )
        if method == "POST":
            request.headers["Idempotency-Key"] = str(uuid.uuid4())
        if file and self.progress:
            request = _metered(request)
        response = self._attempts(request, 0 if within else self._retries)
        if reply is str:
            return cast(T, response.text)
        try:
            return msgspec.json.decode(response.content, type=reply)
        except msgspec.DecodeError as error:
            raise UnexpectedReply(
                f"The reply to {method} {path} cannot be read ({error}). Check that {self.url} is "
                "Hedgemeter's address, and that this package is as new as the service."
            ) from None

    def _attempts(self, request: httpx.Request, retries: int) -> httpx.Response:
        for attempt in count():
            try:
                response = self._http.send(request)
            except httpx.TransportError as error:
                cause = str(error).rstrip(".") or type(error).__name__
                problem = f"{self.url} did not answer ({cause}). Check that it is running."
                asked_pause = None
            else:
                # An earlier attempt, whose reply was lost, has deleted it.
                is_gone = attempt and request.method == "DELETE" and response.status_code == 404
                if left_out := response.headers.get("Records-Left-Out"):
                    logger.warning("These records are damaged, and were left out: %s", left_out)
                if response.is_success or is_gone:
                    return response
                asked_pause = _retry_after(response)
                if response.status_code not in TEMPORARY and asked_pause is None:
                    raise _error(response)
                problem = str(_error(response))
            pause = FIRST_PAUSE_SECONDS * 2 ** min(attempt, 6) * random.uniform(0.5, 1)
            pause = max(pause, asked_pause or 0)
            if attempt >= retries or pause > LONGEST_PAUSE_SECONDS:
                break
            time.sleep(pause)
        raise errors.Unavailable(problem)


def progress_bar(shown: bool, title: str, total: int, **style: Any) -> "tqdm[NoReturn]":
    return tqdm(
        desc=title, total=total, disable=not shown, delay=QUIET_SECONDS, leave=False, **style
    )


class _MeteredBody(httpx.SyncByteStream):
    """A request's body that moves a progress bar in each attempt to send it."""

    def __init__(self, request: httpx.Request) -> None:
        self._parts = cast(Iterable[bytes], request.stream)
        self._size = int(request.headers["Content-Length"])

    def __iter__(self) -> Iterator[bytes]:
        with progress_bar(True, "Uploading", self._size, unit="B", unit_scale=True) as bar:
            for part in self._parts:
                for start in range(0, len(part), BLOCK_BYTES):
                    yield (block := part[start : start + BLOCK_BYTES])
                    bar.update(len(block))


def _metered(request: httpx.Request) -> httpx.Request:
    kept: dict[str, Any] = {"headers": request.headers, "extensions": request.extensions}
    return httpx.Request(request.method, request.url, stream=_MeteredBody(request), **kept)


def without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def as_json(value: Any) -> bytes:
    """Python's and numpy's values, as the service takes them."""
    return msgspec.json.encode(_with_text_keys(value), enc_hook=_plain)


def _with_text_keys(value: Any) -> Any:
    """Turn keys into class names, since costs and floors may be keyed by classes of any type."""
    if not isinstance(value, Mapping):
        return value
    return {k if type(k) is str else class_name(k): _with_text_keys(v) for k, v in value.items()}


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise errors.InvalidInput(f"A {type(value).__name__} cannot be sent as JSON.")


def _path(parts: tuple[str, ...]) -> str:
    """A path under /v1. Each part stays one segment, whatever it holds."""
    if not all(isinstance(part, str) and part.strip(".") for part in parts):
        raise errors.InvalidInput("An id is empty or is not text. Pass the record's `id`.", "id")
    return "/v1/" + "/".join(quote(part, safe="") for part in parts)


def _parameter(name: str, value: Any) -> Any:
    """A value as a query string has it: `models` with commas, and other collections as JSON."""
    if isinstance(value, str | int | float):
        return value
    return ",".join(value) if name == "models" else as_json(value).decode()


def _payload(body: Any, file: Any, form: Mapping[str, str] | None) -> dict[str, Any]:
    """httpx's arguments for a call's body."""
    if file is None:
        return {} if body is None else {"content": as_json(body), "headers": {"Content-Type": JSON}}
    if isinstance(file, bytes) and not form:
        return {"content": file, "headers": {"Content-Type": PARQUET}}
    name, content = ("arrays.parquet", file) if isinstance(file, bytes) else file
    return {"files": {"file": (name, content, "application/octet-stream")}, "data": form}


def _transport_to(url: httpx.URL) -> httpx.HTTPTransport:
    try:
        return httpx.HTTPTransport(proxy=proxy_for(url))
    except (httpx.InvalidURL, ValueError, ImportError):  # The proxy's URL may hold a password.
        raise errors.Misconfigured(
            f"The environment's proxy cannot be used. Correct it, or add {url.host} to NO_PROXY. "
            "A SOCKS proxy needs `pip install socksio`."
        ) from None


def _checked_url(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo:
        # The message does not quote the address, since it may be a key in the wrong argument.
        raise errors.Misconfigured("Write the service's address like https://example.org.")
    if parsed.query or parsed.fragment:
        raise errors.Misconfigured("Give the service's own address, and not a link to a page.")
    return url.rstrip("/")


def _authorization(key: str | None) -> dict[str, str]:
    if not key:
        return {}
    if not (key.isascii() and key.strip().isprintable()):
        raise errors.Misconfigured("The key holds a character that no key has. Copy it again.")
    return {"Authorization": f"Bearer {key.strip()}"}


def _retry_after(response: httpx.Response) -> float | None:
    seconds = response.headers.get("Retry-After", "")
    return float(seconds) if seconds.isdecimal() else None


def _error(response: httpx.Response) -> errors.HedgemeterError:
    status = response.status_code
    try:
        problem = msgspec.json.decode(response.content, type=_Problem)
    except msgspec.DecodeError:
        moved = f", and points to {response.headers['Location']}" if response.next_request else ""
        return UnexpectedReply(
            f"{response.url.copy_with(query=None)} answered {status} {response.reason_phrase}"
            f"{moved}. That is not Hedgemeter's reply: check the address, and any proxy before it."
        )
    return ERRORS.get(status, UnexpectedReply)(problem.detail, problem.field, problem.row)
