"""Measure how much hedging a person wants from a set-valued classifier."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hedgemeter.client import Client, Study
    from hedgemeter.elicitation.decisions.best_sets import best_sets, fit_rule
    from hedgemeter.elicitation.decisions.scoring import rank_models, utility_score
    from hedgemeter.elicitation.rule import Rule

__all__ = ["Client", "Rule", "Study", "best_sets", "fit_rule", "rank_models", "utility_score"]

# Each name is imported on first use, so the service never loads the client, nor a command numpy.
_HOMES = {
    "Client": "hedgemeter.client",
    "Rule": "hedgemeter.elicitation.rule",
    "Study": "hedgemeter.client",
    "best_sets": "hedgemeter.elicitation.decisions.best_sets",
    "fit_rule": "hedgemeter.elicitation.decisions.best_sets",
    "rank_models": "hedgemeter.elicitation.decisions.scoring",
    "utility_score": "hedgemeter.elicitation.decisions.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hedgemeter' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
