"""Users' files to one checked shape.

A reader in `formats` turns a file into tables, `layout` decides what each column is for,
`cells` reads the values, `checks` looks over the whole, and `reading` yields the chunks.
"""

from hedgemeter.ingest.faults import in_plain_words
from hedgemeter.ingest.files import spool
from hedgemeter.ingest.formats.media_types import MEDIA_TYPES, media_type_of
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.prediction_request import read_probabilities
from hedgemeter.ingest.reading import Reading, read

__all__ = [
    "MEDIA_TYPES",
    "Hints",
    "Reading",
    "in_plain_words",
    "media_type_of",
    "read",
    "read_probabilities",
    "spool",
]
