"""One pass over an upload: each table that its reader gives is checked and becomes a chunk."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path

from hedgemeter.class_names import in_natural_order
from hedgemeter.elicitation.data.predictions import Chunk, Description, Ints, Sets
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import limits
from hedgemeter.ingest.cells.classes import ClassIndex
from hedgemeter.ingest.cells.display import Displays
from hedgemeter.ingest.cells.ids import Ids
from hedgemeter.ingest.cells.sets import likeliest_first
from hedgemeter.ingest.checks.agreement import check_agreement
from hedgemeter.ingest.checks.class_usage import ClassUsage
from hedgemeter.ingest.checks.repeats import Repeats
from hedgemeter.ingest.faults import located, too_many_rows
from hedgemeter.ingest.formats.media_types import read_tables
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.layout import features
from hedgemeter.ingest.layout.planner import plan
from hedgemeter.ingest.layout.roles import OPEN, Layout
from hedgemeter.ingest.table import Table, rows_per_batch


class Reading:
    """The chunks of an upload, to be iterated once. The last checks run after the last chunk.

    The attributes are complete after iteration. After a refusal, they hold what was found by then.
    """

    def __init__(self, path: Path, media_type: str, hints: Hints) -> None:
        self.layout, self._tables = Layout(hints), partial(read_tables, path, media_type, hints)
        self.sample, self.size, self.warnings = Table({}, 0), 0, self.layout.notices
        self.name = hints.filename
        self.classes: Sequence[str] = ()
        """In the order in which to show them."""

    @property
    def columns(self) -> dict[str, str]:
        """Each column's role: label, id, model, probability, logit, display or ignored."""
        roles = {name: role for name, role in self.layout.roles.items() if role != OPEN}
        return {name: roles[name] for name in [*self.sample.columns, *roles] if name in roles}

    @property
    def levels(self) -> dict[str, float]:
        """The confidence level of each model for which the caller has given one."""
        of_masks = (zip(model.names, model.levels, strict=False) for model in self.layout.models)
        return dict(chain(*of_masks)) | (self.sample.model_levels or {})

    def __iter__(self) -> Iterator[Chunk]:
        with closing(self._tables()) as tables:
            if not (start := list(islice(tables, 2))):
                raise InvalidInput("There are no rows. Send at least one instance.")
            self._plan(start[0], has_more=len(start) > 1)
            usage = ClassUsage(self.layout)
            # A row that lists few of the classes still takes a probability for each.
            sparse = self.layout.probabilities and not self._classes.source
            size = rows_per_batch(limits.MAX_CLASSES if sparse else 1)
            everything = chain(iter(start), tables)
            del start  # The largest table of all.
            for table in everything:
                for chunk in map(self._checked, table.split(size)):
                    usage.note(chunk)
                    yield chunk
        met = self._classes.names
        self.classes = met if self._classes.source else tuple(in_natural_order(met))
        self._ids.check()
        self.warnings += [*self.layout.left_out(), *usage.check()]

    def _plan(self, first: Table, has_more: bool) -> None:
        layout, given = self.layout, self.layout.hints.classes
        self.sample, self.name = first.thinned(), first.name or self.name
        self._classes = layout.classes = ClassIndex(first.classes if given is None else given)
        if first.classes is not None and ClassIndex(first.classes).names != self._classes.names:
            raise InvalidInput("The list of classes differs from the file's own.", "classes")
        layout.leave_out(first.unread, "Raw bytes cannot be shown. Link to an image instead.")
        plan(layout, first, self._tables if has_more else None)
        # These checks come first, since their faults would cause the others.
        self._repeats = Repeats(layout, first)
        check_agreement(layout)
        if layout.doubts:
            raise layout.doubts[0]
        self._ids = Ids(*layout.having("id"))

    def _checked(self, table: Table) -> Chunk:
        layout, first_row = self.layout, self.size + 1
        if self.size + table.size > limits.MAX_ROWS:
            raise too_many_rows()
        features.admit(layout, table, first_row)
        self._repeats.note(table)
        with located(layout.label, first_row):
            labels = self._classes.indices(table[layout.label])
        predictions: dict[str, Sets] = {}
        for model in layout.models:
            with located(model.columns[0], first_row):
                predictions.update(zip(model.names, model.read(table), strict=True))
        with located("probabilities", first_row):
            matrix = layout.probabilities(table) if layout.probabilities else None
        if matrix is not None:
            for name in [name for model in layout.models if model.is_mask for name in model.names]:
                predictions[name] = likeliest_first(predictions[name], matrix)
        ids = self._ids.read(table, first_row)
        shown = {n: cells for n, cells in table.columns.items() if layout.roles[n] == "display"}
        with located("display", first_row):
            (displays := Displays(shown, **layout.special)).check()

        def describe(rows: Ints) -> list[Description]:
            return list(map(Description, (str(ids[at]) for at in rows), displays.build(rows)))

        self.size += table.size
        return Chunk(self._classes.names, labels, predictions, matrix, describe)


def read(path: Path, media_type: str, hints: Hints | None = None) -> Reading:
    """Read a file of one of `MEDIA_TYPES`, gzipped or not. Iterating raises `InvalidInput`."""
    return Reading(path, media_type, hints or Hints())
