"""Values to entries and back. An entry is the MessagePack array `[format, kind, value]`."""

from typing import Any, Generic, TypeVar

import msgspec

from hedgemeter.errors import Unavailable

FORMAT = 1
"""Raise it when a stored value changes in any way but a new field with a default."""

T = TypeVar("T")

_open_envelope = msgspec.msgpack.Decoder(tuple[int, str, msgspec.Raw]).decode


class Codec(Generic[T]):
    """Reads and writes the given types. Their names and their fields' names are the format."""

    def __init__(self, **kinds: type[T]) -> None:
        self._names = {kind: name for name, kind in kinds.items()}
        self._decoders: dict[str, Any] = {
            name: msgspec.msgpack.Decoder(kind).decode for name, kind in kinds.items()
        }

    def encode(self, value: T) -> bytes:
        return msgspec.msgpack.encode((FORMAT, self._names[type(value)], value))

    def decode(self, entry: bytes) -> T:
        version, name, body = _open_envelope(entry)
        if version > FORMAT:
            raise Unavailable(
                f"This record is in format {version}, from a later release of Hedgemeter. "
                "Upgrade this replica."
            )
        value: T = self._decoders[name](body)
        return value
