"""A session's record: an entry for each event.

Options and states are stored as the method's own classes, so the names of their fields are part of
the format. Only the events have stored twins, because their state is stored as `outlook`.
"""

from datetime import datetime

from msgspec import Struct, field

from hedgemeter.elicitation import session
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.questions import Choice, Concerns, Correction
from hedgemeter.elicitation.state import State
from hedgemeter.store.formats.codec import Codec


class _Event(Struct):
    at: datetime
    state: State = field(name="outlook")


class _Started(_Event):
    options: Options
    token: str


class _Answered(_Event):
    choice: Choice


class _Concerned(_Event):
    concerns: Concerns


class _Corrected(_Event):
    correction: Correction


EVENTS = Codec[session.Event](
    started=(_Started, session.Started),
    answered=(_Answered, session.Answered),
    undone=(_Event, session.Undone),
    concerned=(_Concerned, session.Concerned),
    corrected=(_Corrected, session.Corrected),
)
FIRST_EVENT = Codec(started=(_Started, session.Started))
