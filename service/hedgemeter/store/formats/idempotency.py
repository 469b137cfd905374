"""An idempotency key's record: its reservation, then `FULFILLED` once what it created is safe."""

from datetime import datetime

from msgspec import Struct

from hedgemeter.store.formats.codec import Codec


class Reservation(Struct):
    at: datetime
    request: bytes
    """A digest under a secret that is not stored, so nothing can be guessed from it."""
    record_id: str


class Fulfilled(Struct):
    pass


RESERVATIONS = Codec(reservation=Reservation)
FULFILLED = Codec(fulfilled=Fulfilled).encode(Fulfilled())
