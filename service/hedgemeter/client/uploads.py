"""A test set, from a file or from memory, ready to send."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypedDict

from hedgemeter.client.connection import without_none
from hedgemeter.errors import InvalidInput

ARRAYS_ONLY = {"ids"}
TABLES_ONLY = {"label", "id", "models", "ignore", "separator", "encoding", "sheet"}


class DataOptions(TypedDict, total=False):
    """What a test set does not say of itself.

    With a file, or a data frame that has the labels too, these are the upload's query parameters:
    `probabilities`, `logits` and `display` then name columns.
    """

    classes: Any
    """Every class, in the order of the columns of masks and probabilities: `model.classes_`."""
    levels: Any
    """The confidence levels along the last axis of MAPIE's masks; or each model's, by name."""
    probabilities: Any
    """(n, K), as from `predict_proba`."""
    logits: Any
    """(n, K), in place of `probabilities`."""
    display: Any
    """What respondents see of each row: a data frame, an array or texts."""
    ids: Any
    """A name for each row. By default pandas' index, or else the row's number."""
    label: str
    id: str
    models: Any
    ignore: Any
    separator: str
    encoding: str
    sheet: str


@contextmanager
def prepared(
    data: Any, predictions: Any, options: DataOptions
) -> Iterator[tuple[tuple[str, IO[bytes]] | bytes, dict[str, Any]]]:
    """The file to send, and the query that says how to read it.

    `data` is a file's path, a data frame with labels and predictions, or the labels alone.
    """
    if unknown := options.keys() - DataOptions.__annotations__:
        raise TypeError(f"There is no argument {min(unknown)!r}.")
    given = without_none(options)
    if isinstance(data, str | os.PathLike):
        if predictions is not None:
            raise InvalidInput(
                'Pass either a file or the labels themselves, as in `frame["label"]`.', "labels"
            )
        if not (path := Path(data).expanduser()).is_file():
            raise InvalidInput(f"There is no file {path}. Pass a file's path, or labels.", "labels")
        with path.open("rb") as content:
            yield (path.name, content), _query(given)
        return

    # numpy and pyarrow are slow to load, and commands need neither.
    from hedgemeter.client import arrays, columns

    if predictions is None and columns.is_table(data) and data.shape[1] > 1:
        table, query = arrays.from_frame(data), _query(given)
    else:
        _refuse(given, TABLES_ONLY, "a file or a whole data frame")
        table, query = arrays.from_arrays(data, predictions, **given)
    yield arrays.as_parquet(table), query


def _query(given: Mapping[str, Any]) -> dict[str, Any]:
    _refuse(given, ARRAYS_ONLY, "labels and predictions that are passed apart")
    return {
        name: value if isinstance(value, str) else _line(name, value)
        for name, value in given.items()
    }


def _line(parameter: str, names: Any) -> str:
    """A list as the service reads it, in which a name may hold a comma."""
    if getattr(names, "ndim", 1) != 1:
        raise InvalidInput(f"With a file or a whole frame, `{parameter}` names columns.", parameter)
    line = io.StringIO()
    csv.writer(line).writerow(names if isinstance(names, Iterable) else [names])
    return line.getvalue().removesuffix("\r\n")


def _refuse(given: Mapping[str, Any], names: set[str], use: str) -> None:
    if misplaced := names.intersection(given):
        raise InvalidInput(f"`{min(misplaced)}` is only for {use}.", min(misplaced))
