"""Values to entries and back. An entry is the MessagePack array `[format, kind, value]`."""

from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from hedgemeter.errors import Unavailable

FORMAT = 3
"""Raise it when a stored value changes in any way but a new field with a default."""

T = TypeVar("T")

_open_envelope = msgspec.msgpack.Decoder(tuple[int, str, msgspec.Raw]).decode


class Unreadable(Unavailable):
    """An entry is damaged, or comes from a later release."""


class Codec(Generic[T]):
    """The kinds of entry that a place in a record may hold.

    Each kind is given as its class, whose fields are then the stored format. Where the two differ,
    it is given as a pair: the stored class, and the class that it is read as. Values pass between
    them by field name. A kind that is no longer written comes before its successor, and has a
    method `migrated`. A numpy array is stored as `[dtype, shape, bytes]`.
    """

    def __init__(self, **kinds: type[T] | tuple[type, type[T]]) -> None:
        self._kinds = {
            name: kind if isinstance(kind, tuple) else (kind, kind) for name, kind in kinds.items()
        }
        self._names = {live: name for name, (_, live) in self._kinds.items()}

    def encode(self, value: T) -> bytes:
        name = self._names[type(value)]
        return _encode((FORMAT, name, _as(self._kinds[name][0], value)))

    def decode(self, entry: bytes) -> T:
        try:
            return self._decode(entry)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise Unreadable(
                "This record is damaged. Restore it from a backup, or delete it."
            ) from None

    def _decode(self, entry: bytes) -> T:
        version, name, body = _open_envelope(entry)
        if not 1 <= version <= FORMAT or name not in self._kinds:
            raise Unreadable(
                f"This record has an entry of kind {name!r} in format {version}, which this "
                "release of Hedgemeter does not know. Upgrade this replica."
            )
        stored, live = self._kinds[name]
        value: Any = msgspec.msgpack.decode(body, type=stored, dec_hook=_unpacked_array)
        if hasattr(value, "migrated"):
            value = value.migrated()
        return _as(live, value)


def _as(kind: type[T], value: Any) -> T:
    return value if type(value) is kind else msgspec.convert(value, kind, from_attributes=True)


def _packed_array(array: np.ndarray) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _unpacked_array(_: type, packed: tuple[str, list[int], bytes]) -> np.ndarray:
    dtype, shape, values = packed
    return np.frombuffer(values, dtype).reshape(shape)


_encode = msgspec.msgpack.Encoder(enc_hook=_packed_array).encode
