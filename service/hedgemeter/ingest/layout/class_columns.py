"""Columns that come one for each class: probabilities, other scores, or a mask spread out."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from hedgemeter.class_names import in_natural_order
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.data.probabilities import TOLERANCE, sums_to_one
from hedgemeter.ingest.cells.classes import ClassIndex, name_if_class
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.layout.evidence import correlations
from hedgemeter.ingest.layout.roles import Layout
from hedgemeter.ingest.layout.sample import SampleRows
from hedgemeter.masks import FLAGS

Kind = Literal["mask", "mask or features", "features", "label", "probability", "logit", "scores"]

BOUNDARY = re.compile(r"^|(?<=[\W_])|(?=[\W_])|(?<=\D)(?=\d)|(?<=\d)(?=\D)|(?<=[a-z])(?=[A-Z])")
MOST_BOUNDARIES = 24
# A flag with such a name sums up a mask. It is not a class that the labels happen to lack.
SUMMARY = re.compile(r"(?i).*(cover|correct|empty|single|size|error|hit$|ok$)")


class Family(NamedTuple):
    """Columns whose names are a class, or its number, between one prefix and one suffix."""

    prefix: str
    suffix: str
    classes: dict[str, str]
    """The class of each column."""

    @property
    def affix(self) -> str:
        return f"{self.prefix} {self.suffix}".strip()

    @property
    def is_numbered(self) -> bool:
        spelled, numbers = [*self.classes.values()], [*map(str, range(len(self.classes) + 1))]
        return spelled in (numbers[:-1], numbers[1:])

    @property
    def title(self) -> str:
        title = (self.prefix.rstrip(" _.:-([=") + self.suffix.lstrip(")]")).strip(" _.:-([])")
        return title if re.search(r"[^\W\d_]", title) else f"sets_{title}".rstrip("_")

    def counts_instead_of(self, known: set[str]) -> bool:
        """Whether the columns are numbered from 0 or 1, where the classes are not."""
        return self.is_numbered and not known <= set(self.classes.values())

    def indices(self, classes: ClassIndex, known: set[str], *, complete: bool) -> list[int]:
        """The class index of each column. A `complete` family has every class that there is."""
        width = len(self.classes)
        if self.counts_instead_of(known) and width >= len(known) and len(classes) in (0, width):
            return classes.by_position(next(iter(self.classes)), width, ())
        source = "probabilities" if complete else self.title
        return classes.add(self.classes.values(), source, complete=complete)


def readings(columns: Collection[str], known: set[str]) -> Iterator[Family]:
    """Each way to split these names into a prefix, a class and a suffix, the best first."""
    whole, short = _spellings(known, short=False), _spellings(known, short=True)
    found: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for name in columns:
        places = {boundary.start() for boundary in BOUNDARY.finditer(name)}
        for start, end in combinations([*sorted(places)[:MOST_BOUNDARIES], len(name)], 2):
            key = _loosely(text := name[start:end])
            if key in short or text in ("0", "1", "2"):
                found[name[:start], name[end:]].append((key in whole) + (key in short))
    for affixes in sorted(found, key=lambda a: (-sum(found[a]), -len(a[0] + a[1]), len(a[1]), a)):
        if len(found[affixes]) > 1 or not affixes[1] or names.mentions_score(affixes[1]):
            yield between(*affixes, columns, known)


def between(prefix: str, suffix: str, columns: Collection[str], known: set[str]) -> Family:
    pattern = re.compile(f"{re.escape(prefix)}(.+){re.escape(suffix)}", re.DOTALL)
    texts = {m[0]: name_if_class(m[1]) or m[1] for m in map(pattern.fullmatch, columns) if m}
    lacking = _spellings(known.difference(texts.values()), short=bool(prefix or suffix))
    spelled = {c: t if t in known else lacking.get(_loosely(t), t) for c, t in texts.items()}
    return Family(prefix, suffix, spelled)


def _spellings(classes: set[str], short: bool) -> dict[str, str]:
    """How headers spell classes: `RED_ASH`, R's `red.ash` or, if `short`, `low` for `low risk`."""
    found: dict[str, str] = {}
    words = {name: names.words(name).split() for name in sorted(classes) if short}
    counts = Counter(word for each in words.values() for word in set(each))
    for name, each in words.items():
        own = [word for word in each if counts[word] < len(words)]
        keys = [".".join(own), "".join(each), *(word for word in own if counts[word] == 1)]
        found |= {key: name for key in keys if key[:1].isalpha()}
    return found | {_loosely(name): name for name in sorted(classes)}


def _loosely(name: str) -> str:
    return re.sub(r"[\W_]", ".", name.casefold())


def find(layout: Layout) -> Iterator[tuple[Family, Kind]]:
    """The families among the columns of numbers that have no role yet."""
    seen = [s for s in layout.free() if not names.declared_model(s.name) or s.has_fractions]
    sample, chosen = (
        layout.sample,
        set(layout.chosen if layout.hints.models and layout.chosen else ()),
    )
    numbers = {s.name: s.numbers for s in seen if s.numbers is not None}
    numbers = {name: np.nan_to_num(cells).clip(-1e6, 1e6) for name, cells in numbers.items()}
    blank = {s.name for s in seen if s.is_blank}
    for wide in readings(numbers, sample.known):
        kept = {c: n for c, n in wide.classes.items() if n in sample.known or c not in blank}
        family = _gathered(wide._replace(classes=kept), numbers, sample.known, bool(sample.order))
        if len(family.classes) > 1:
            matrix = np.column_stack([numbers[name] for name in family.classes])
            is_open = _are_flags(matrix) or chosen.isdisjoint(family.classes)
            if is_open and (kind := _kind(family, matrix, sample, family.classes.keys() <= chosen)):
                yield family, kind
                for name in family.classes:
                    del numbers[name]
    # Flags such as `in_L` and `in_H` name no class. They go by position, if they are chosen.
    by_prefix = defaultdict(list)
    for name in [name for name in numbers if _are_flags(numbers[name]) and name not in blank]:
        by_prefix[re.sub(r"[^\W_]*$", "", name)].append(name)
    for prefix, columns in by_prefix.items():
        if prefix and len(columns) == len(sample.known) > 1 and not sample.known <= FLAGS:
            family = Family(prefix, "", {name: str(at) for at, name in enumerate(columns)})
            yield family, "mask" if chosen.issuperset(columns) else "features"


def _gathered(wide: Family, numbers: dict[str, Floats], known: set[str], closed: bool) -> Family:
    """A family, less the columns that only look like members. If `closed`, no class is new."""
    spelled, affixed, order = wide.classes, bool(wide.affix), list(wide.classes)
    sure = [name for name in order if spelled[name] in known]
    if numbered := all(spelled[name].isdecimal() for name in sure):
        sure = [name for name in order if spelled[name].isdecimal()]
    # A class may have a column although no label has it. Such a column holds flags like the others,
    # or its values fit into what the others leave of 1. Without an affix, it must adjoin them.
    members, left = set(sure), 1 - np.sum([numbers[name] for name in sure], axis=0)
    is_mask = all(_are_flags(numbers[name]) for name in sure) and bool(np.any(left < 0))
    for side in (order[order.index(sure[0]) :], order[order.index(sure[0]) :: -1]) if sure else ():
        for name in (name for name in side if name not in members):
            cells = numbers[name]
            fits = not is_mask and ((cells >= 0) & (cells <= left + TOLERANCE)).mean() >= 0.9
            marks = _are_flags(cells) and not (numbered or closed) and (is_mask or affixed)
            if fits or (marks and not SUMMARY.match(spelled[name])):
                members.add(name)
                left = left - cells
            elif not affixed:
                break
    return wide._replace(classes={name: spelled[name] for name in order if name in members})


def _kind(family: Family, matrix: Floats, sample: SampleRows, chosen: bool) -> Kind | None:
    """What a family holds; None if it is only features with numbered names, or several models."""
    known, affix, width = sample.known, family.affix, matrix.shape[1]
    spelled, counting = list(family.classes.values()), family.counts_instead_of(known)
    by_name = not any(map(str.isdecimal, spelled))
    if counting and width == len(known):
        spelled = list(sample.order or in_natural_order(known))
    has_the_labels = 2 * len(known.intersection(spelled)) > len(known)
    truth = np.array(sample.labels)[:, None] == np.array(spelled)
    agreement, present = correlations(matrix, truth.astype(float)), truth.any(axis=0)
    beyond_noise = max(0.15, 2.5 / np.sqrt(len(matrix) * max(present.sum() - 1, 1)))
    skilled = has_the_labels and agreement.sum() > beyond_noise * present.sum()
    summing, called_model = (
        sums_to_one(matrix),
        names.mentions_model(affix) and not names.mentions_score(affix),
    )

    if not _are_flags(matrix) or (names.mentions_probability(affix) and summing.all()):
        # Columns that are plainly meant as probabilities count as such, so a wrong sum is reported.
        meant = names.mentions_probability(affix) or (has_the_labels and not affix)
        if (meant or summing.mean() >= 0.5) and not names.mentions_p_values(affix):
            return "probability"
        if names.mentions_logits(affix):
            return "logit"
        like_classes = not (matrix % 1).any() and matrix.max() <= 2 * len(known)
        return "scores" if names.mentions_score(affix) or (skilled and not like_classes) else None
    # With the classes 0 and 1, `m_0` may be a model and not a flag. A model is then 0 on the rows
    # of class 0, where that class's flag would be 1.
    opposed = agreement[0] <= 0 and not matrix.any(axis=1).all()
    if known <= FLAGS and not by_name and (opposed or (counting and not skilled)):
        return None
    if summing.all() and not (chosen or called_model):  # One-hot, as features may be too.
        if (of_labels := (matrix == truth).all() and (affix or len(matrix) > 9)) or not affix:
            return "label" if of_labels else "probability"
        return "mask" if skilled else "mask or features" if by_name and has_the_labels else None
    likely = called_model or (by_name and (not affix or agreement.mean() > beyond_noise / 2))
    if chosen or skilled or (has_the_labels and likely):
        return "mask"
    plausible = has_the_labels and width <= 2 * len(known) and (width > 2 or not counting)
    return "mask or features" if plausible or (called_model and counting) else None


def _are_flags(cells: Floats) -> bool:
    return bool(((cells == 0) | (cells == 1)).all())
