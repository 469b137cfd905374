"""What a column's name suggests, in any case and with any punctuation.

Only a name can mark the label, the id, the text and the image. Elsewhere a name breaks a tie
between readings that the values allow.
"""

import re
from collections.abc import Callable, Collection, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import listed, quoted


@lru_cache(maxsize=limits.MAX_COLUMNS)
def words(name: str) -> str:
    """`yTrue`, `Y_TRUE` and `y.true` are all `y true`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=[0-9])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def has(*choices: str) -> Callable[[str], bool]:
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(choices)})(?!\w)")
    return lambda name: pattern.search(words(name)) is not None


def _is(*choices: str) -> Callable[[str], bool]:
    return has(f"^(?:{'|'.join(choices)})$")


_TRUTH = "y ?true|y test|y val|(ground ?)?truth|gt|actual|gold"
_TRUTH += "|(true|actual|gold|ground truth) (label|class|y)"
_LABEL = "labels?|targets?|(target|class) (label|class|y)"
# These also name features, so they count only where no column has one of the names above.
_LOOSE_LABEL = "y|class|category|true|obs|observed|outcome|reference|expected|label ids?"
_PREDICTION = r"y?pred(s|ict\w*)?|y?hat|precise|oof"
_METHOD = r"lac|s?r?aps|top|sv[mc]|rf|random|forest|tree|knn|xgb\w*|lgbm|logreg|logistic|mlp|cnn"
_METHOD += r"|\w*bert|resnet|llm|gpt|mapie|crepes|guess|outputs?"
_PROBABILITY = "(log ?)?prob(a|as|s|ability|abilities)?|softmax|smx|^p( class| [01])?$"

is_truth, is_label = _is(_TRUTH), _is(_TRUTH, _LABEL)
may_be_label = _is(_TRUTH, _LABEL, _LOOSE_LABEL)
mentions_label = has(r"(labels?|targets?|truth|true|actual|gold|gt|class|category|y)(?! \d)")
is_id, is_index = _is("ids?"), _is(r"unnamed \d+( \d+)?|index|index level \d+|level 0|")
may_be_id = _is("(instance|sample|example|row|item|image|case|record|obs) ?id|u?uid|idx")
is_text, is_image = _is("text|display text|display"), _is("image|image url|img|display image")

# `y_pred` and `predicted_class` are predictions, but `pred_dose_mg` only may be.
is_prediction = has(rf"(?<!^n )({_PREDICTION})( (label|class|ids?|idx|index|sets?|\d+))*$")
# A method counts only on its own: `tree` and `lac_90` do, and `tree_cover` does not.
mentions_model = has(
    _PREDICTION, "model|clf|classifier|baseline|conformal|sets?|masks?", rf"^(({_METHOD}|\d+) ?)+$"
)
mentions_set, mentions_range = has("sets?"), has("intervals?|ranges?")
mentions_probability, mentions_logits = has(_PROBABILITY), has("logits?")
mentions_p_values = has("p ?val(ue)?s?")
mentions_score = has(_PROBABILITY, "logits?|p ?val(ue)?s?|^p|scores?|conf|confidence|credibility")
mentions_weight = has("weights?|wts?|wgt|^w$|ipw")
is_weight = _is("(sample|sampling|case|instance|row|class|importance|survey) (weights?|wts?)|ipw")


def without_rank(name: str) -> str:
    """`set_0`, `Set 2` and `second set` are all `set`."""
    rank = r"\b(\d+(st|nd|rd|th)?|first|second|third|fourth|fifth)\b"
    return "_".join(re.sub(rank, "", words(name)).split())


def declared_model(column: str) -> str | None:
    """The model's name, if the column comes from under `predictions` or `masks`."""
    parent, _, name = column.partition(".")
    return name if name and parent in ("predictions", "masks") else None


def matching(pattern: str, columns: Collection[str]) -> list[str]:
    """The columns that a pattern names, in which `*` stands for any text."""
    glob = re.sub(r"[\[?]", r"[\g<0>]", pattern.strip().lower())
    spellings = {name: (name, declared_model(name) or name) for name in columns}
    exact = [name for name in columns if pattern in spellings[name]]
    return exact or [c for c in columns if any(fnmatchcase(n.lower(), glob) for n in spellings[c])]


def select(parameter: str, patterns: Iterable[str], columns: Collection[str]) -> list[str]:
    """The columns that a query parameter names. For scores, a bare prefix is enough."""
    selected: dict[str, None] = {}
    for pattern in patterns:
        is_prefix = parameter in ("probabilities", "logits") and "*" not in pattern
        if not (found := matching(pattern + "*" * (is_prefix and pattern not in columns), columns)):
            problem = f"{quoted(pattern)} is no column, or has another role (`{parameter}`)."
            raise InvalidInput(f"{problem} Choose from {listed(columns, 20)}.", parameter)
        selected |= dict.fromkeys(found)
    return list(selected)
