"""A rule turns a classifier's probabilities into sets. Reading and applying one needs only numpy.

docs/integrating/rule-file.md specifies the file.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hedgemeter.class_names import class_name
from hedgemeter.elicitation.calibration import Calibration
from hedgemeter.elicitation.cheapest_sets import cheapest_sets
from hedgemeter.elicitation.costs import Costs, Grouping, Triage, class_indices
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints
from hedgemeter.elicitation.data.probabilities import as_probabilities
from hedgemeter.elicitation.rule_words import in_words
from hedgemeter.errors import InvalidInput

VERSION = 1
BLOCK_CELLS = 1 << 18
LARGEST = 1e100
"""No number in a file may be greater, so that sums of products stay finite."""
AS_IT_CAME = "Use the rule as Hedgemeter gave it."


class Rewards(NamedTuple):
    """What holds the floors: listing a class takes slope × its probability + fixed off a cost."""

    slope: Floats
    fixed: Floats

    def of(self, probabilities: Floats) -> Floats:
        return probabilities * self.slope + self.fixed


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """Recalibrates a classifier's probabilities, and gives each row its cheapest set.

    Get one from `fit_rule`, from a study, or with `Rule.load`.
    """

    classes: tuple[str, ...]
    calibration: Calibration
    costs: Costs
    max_set_size: int | None = None
    allow_empty: bool = True
    rewards: Rewards | None = None
    test_rows: Sequence[Sequence[float]] = ()
    """Probabilities that the file gives with their sets, to check an implementation by."""
    fitted_with: Mapping[str, Any] = field(default_factory=dict)
    """The arguments with which `fit_rule` would fit it again, on another classifier's rows."""

    def predict(
        self, probabilities: ArrayLike, logits: bool = False, classes: ArrayLike | None = None
    ) -> Bools:
        """The sets, as an (n, K) mask with the columns of `probabilities`.

        Args:
            probabilities: (n, K), as the classifier gives them. A row may list only its likeliest
                classes, with 0 for the others.
            logits: Whether they are logits.
            classes: The class of each column, if their order is not that of `self.classes`.

        Raises:
            InvalidInput: With the argument, the row and the cause.
        """
        table, columns = self._checked(probabilities, logits, classes)
        mask = np.empty(table.shape, dtype=bool)
        step = max(BLOCK_CELLS // table.shape[1], 1)
        for start in range(0, len(table), step):
            rows = slice(start, start + step)
            # Column by column in memory, because numpy is slow along short rows.
            block = np.asfortranarray(table[rows, columns], np.float64)
            mask[rows, columns] = self.sets_of_calibrated(self.calibration(block))
        return mask

    def predict_sets(
        self, probabilities: ArrayLike, logits: bool = False, classes: ArrayLike | None = None
    ) -> list[list[Any]]:
        """As `predict`, but each set is a list of classes, in the order of the columns."""
        mask = self.predict(probabilities, logits, classes)
        names = self.classes if classes is None else np.asarray(classes, dtype=object).tolist()
        return [list(compress(names, row)) for row in mask.tolist()]

    def calibrated(
        self, probabilities: ArrayLike, logits: bool = False, classes: ArrayLike | None = None
    ) -> Floats:
        """(n, K) The recalibrated probabilities. The arguments are those of `predict`."""
        table, columns = self._checked(probabilities, logits, classes)
        result = np.empty(table.shape)
        result[:, columns] = self.calibration(table[:, columns].astype(np.float64, copy=False))
        return result

    def sets_of_calibrated(self, calibrated: Floats) -> Bools:
        """The second half of `predict`, for probabilities that need no calibration."""
        rewards = self.rewards.of(calibrated) if self.rewards else None
        return cheapest_sets(calibrated, self.costs, self.max_set_size, self.allow_empty, rewards)

    def in_words(self) -> list[str]:
        """The rule as sentences about the classifier's own probabilities, for 2 or 3 classes."""
        return in_words(self.classes, self.predict)

    def to_dict(self) -> dict[str, Any]:
        """The rule's file, as a JSON object."""
        calibration, rows = self.calibration, [list(row) for row in self.test_rows]
        sets = self.predict_sets(rows) if rows else []
        return {
            "version": VERSION,
            "classes": list(self.classes),
            "in_words": self.in_words(),
            "calibration": {name: _listed(part) for name, part in vars(calibration).items()},
            "costs": _written_costs(self.costs),
            "max_set_size": self.max_set_size,
            "allow_empty": self.allow_empty,
            "rewards": self.rewards and {k: _listed(v) for k, v in self.rewards._asdict().items()},
            "tests": [{"probabilities": p, "set": s} for p, s in zip(rows, sets, strict=True)],
            "fitted_with": dict(self.fitted_with),
        }

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> Self:
        """Read a rule's file. Raises `InvalidInput` if it is damaged or of another version."""
        whole = _Part(document, "rule")
        if type(version := whole.get("version")) not in (int, float):
            raise whole.fault("version", f"must be a number, such as {VERSION}")
        if version != VERSION:
            raise InvalidInput(
                f"This rule is of version {version}, and this release of Hedgemeter reads "
                f"version {VERSION}. Upgrade Hedgemeter, or get the rule again.",
                "rule.version",
            )
        classes = whole.of_type("classes", list)
        names = {name for name in classes if isinstance(name, str)}
        if not 0 < len(names) == len(classes):
            raise whole.fault("classes", "must name each class once, as text")
        count, rewards = len(classes), whole.part("rewards")
        longest = whole.of_type("max_set_size", int, optional=True)
        if longest is not None and longest < 1:
            raise whole.fault("max_set_size", "must be at least 1")
        tests = [_Part(each, "rule.tests") for each in whole.of_type("tests", list, True) or ()]
        rule = cls(
            tuple(classes),
            _read_calibration(_Part(whole.get("calibration"), "rule.calibration"), count),
            _read_costs(_Part(whole.get("costs"), "rule.costs"), count),
            longest,
            whole.of_type("allow_empty", bool),
            Rewards(*(rewards.numbers(key, count) for key in Rewards._fields)) if rewards else None,
            [test.numbers("probabilities", count).tolist() for test in tests],
            whole.of_type("fitted_with", dict, optional=True) or {},
        )
        if tests and rule.predict_sets(rule.test_rows) != [test.get("set") for test in tests]:
            raise whole.fault("tests", "are not the sets that the rule gives, so it was changed")
        return rule

    def save(self, path: str | Path) -> None:
        """Write the rule's file."""
        Path(path).write_text(json.dumps(self.to_dict(), ensure_ascii=False) + "\n", "utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a rule's file."""
        try:
            document = json.loads(Path(path).read_bytes())
        except ValueError as error:
            raise InvalidInput(f"{path} is not a rule's JSON: {error}.", "rule") from None
        return cls.from_dict(document)

    def __repr__(self) -> str:
        return f"<Rule for {len(self.classes)} classes>"

    def columns_of(self, classes: ArrayLike | None) -> Ints | slice:
        """The column that has each of the rule's classes. Raises `InvalidInput` if they differ."""
        if classes is None:
            return slice(None)
        names = [class_name(name) for name in np.asarray(classes, dtype=object).ravel()]
        labels = class_indices(names, self.classes, "classes")
        if sorted(labels) != list(range(len(self.classes))):
            missing = [name for name in self.classes if name not in names]
            problem = f"leaves out {missing[0]!r}" if missing else "has a class twice"
            raise InvalidInput(
                f"classes {problem}. Name each of the rule's classes once.", "classes"
            )
        return slice(None) if labels == sorted(labels) else np.argsort(labels)

    def _checked(
        self, probabilities: ArrayLike, logits: bool, classes: ArrayLike | None
    ) -> tuple[Floats, Ints | slice]:
        columns = self.columns_of(classes)
        return as_probabilities(probabilities, True, logits, len(self.classes)), columns


class _Part:
    """An object within a rule's file, whose values are checked as they are read."""

    def __init__(self, document: object, path: str) -> None:
        if not isinstance(document, Mapping):
            raise InvalidInput(f"{path} must be a JSON object. {AS_IT_CAME}", path)
        self.get, self._path = document.get, path

    def fault(self, key: str, problem: str) -> InvalidInput:
        return InvalidInput(f"{self._path}.{key} {problem}. {AS_IT_CAME}", f"{self._path}.{key}")

    def part(self, key: str) -> "_Part | None":
        return None if self.get(key) is None else _Part(self.get(key), f"{self._path}.{key}")

    def of_type(self, key: str, kind: type, optional: bool = False) -> Any:
        if type(value := self.get(key)) is kind or (optional and value is None):
            return value
        raise self.fault(key, f"must be of the type {kind.__name__}")

    def numbers(
        self, key: str, *shape: int, least: float = 0, most: float = LARGEST, value: object = None
    ) -> Floats:
        try:
            array = np.asarray(self.get(key) if value is None else value)
        except ValueError:
            array = np.empty(0)
        if array.dtype.kind not in "if" or array.shape != shape:
            wanted = f"{' × '.join(map(str, shape))} numbers" if shape else "a number"
            raise self.fault(key, f"must be {wanted}")
        if not ((array >= least) & (array <= most)).all():
            raise self.fault(key, f"must lie between {least:g} and {most:g}")
        return array.astype(np.float64)

    def places(self, key: str, count: int) -> Ints:
        """(K,) The rank of each class's number among the distinct numbers."""
        return np.unique(self.numbers(key, count), return_inverse=True)[1]


def _read_calibration(part: _Part, classes: int) -> Calibration:
    has_matrix, curve = part.get("matrix") is not None, None
    if points := part.of_type("curve", list, optional=True):
        curve = part.numbers("curve", len(points), 2, least=-LARGEST)
        if classes != 2 or (np.diff(curve[:, 0]) <= 0).any():
            raise part.fault("curve", "must have rising log-odds, and is for two classes only")
    return Calibration(
        float(part.numbers("smallest", least=1 / LARGEST)),
        float(part.numbers("temperature", least=1 / LARGEST)),
        part.numbers("biases", classes, least=-LARGEST),
        part.numbers("matrix", classes, classes, least=-LARGEST) if has_matrix else None,
        curve,
    )


def _read_costs(part: _Part, classes: int) -> Costs:
    miss = part.numbers("miss", classes)
    costs = Costs(miss, part.numbers("handling", classes + 1), part.numbers("harm", classes + 1))
    if part.get("alarm") is not None:
        costs = replace(costs, alarm=part.numbers("alarm", classes))
    if part.get("groups") is not None:
        prices = part.numbers("within_group", most=1), part.numbers("further_group")
        costs = replace(costs, grouping=Grouping(part.places("groups", classes), *prices))
    if rows := part.of_type("confusion", list, optional=True):
        if len(rows) != classes:
            raise part.fault("confusion", f"must have {classes} rows")
        table = costs.confusions.copy()
        for label, row in enumerate(rows):
            if row is not None:
                table[label] = part.numbers("confusion", classes, value=row)
        np.fill_diagonal(table, 0)
        costs = replace(costs, confusion=table)
    if part.get("gravity") is not None:
        if (gravity := part.places("gravity", classes)).max() < classes - 1:
            raise part.fault("gravity", "must give each class a place of its own")
        costs = replace(costs, triage=Triage(gravity, np.asarray(True)))
    return costs


def _written_costs(costs: Costs) -> dict[str, Any]:
    groups, within_group, further_group = costs.grouping or (None, None, None)
    parts = {
        "miss": costs.miss,
        "handling": costs.handling,
        "harm": costs.harm,
        "alarm": costs.alarm,
        "confusion": None,
        "groups": groups,
        "within_group": within_group,
        "further_group": further_group,
        "gravity": costs.triage.gravity if costs.triage and costs.triage.acts else None,
    }
    written = {name: _listed(part) for name, part in parts.items()}
    if costs.confusion is not None:
        rows = zip(costs.confusion, replace(costs, confusion=None).confusions, strict=True)
        written["confusion"] = [
            None if (row == usual).all() else row.tolist() for row, usual in rows
        ]
    return written


def _listed(values: Any) -> Any:
    return np.asarray(values).tolist()
