"""A classifier with a tailored rule, as one estimator of scikit-learn, which this module needs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import cross_val_predict
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from hedgemeter import Rule, fit_rule
from hedgemeter.errors import InvalidInput


class TailoredClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Trains a classifier, and fits a rule on its cross-validated probabilities.

    Args:
        estimator: A classifier with `predict_proba`. Wrap one that is already trained in
            scikit-learn's `FrozenEstimator`, and fit on rows that it has not seen.
        rule: A rule, such as `study.rule()`, whose costs and limits the new one is to have.
        costs: Known costs, in place of `rule`.
        limits: Other arguments of `fit_rule`, such as `{"max_set_size": 2}`.
        cv: As in `cross_val_predict`.
    """

    def __init__(
        self,
        estimator: Any,
        rule: Rule | None = None,
        *,
        costs: Any = None,
        limits: Mapping[str, Any] | None = None,
        cv: Any = 5,
    ) -> None:
        self.estimator = estimator
        self.rule = rule
        self.costs = costs
        self.limits = limits
        self.cv = cv

    @classmethod
    def prefit(cls, estimator: Any, rule: Rule) -> Self:
        """A trained classifier with the very rule that was made for it, ready to predict."""
        joined = cls(estimator, rule)
        joined.estimator_, joined.rule_, joined.classes_ = estimator, rule, estimator.classes_
        rule.columns_of(joined.classes_)
        return joined

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        if (self.rule is None) == (self.costs is None):
            raise InvalidInput("Give either a `rule` or `costs`.", "rule")
        terms = self.rule.fitted_with if self.rule else {"costs": self.costs}
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_ = self.estimator_.classes_
        if self.estimator_ is self.estimator:  # A frozen one is its own clone.
            unseen = self.estimator_.predict_proba(X)
        else:
            unseen = cross_val_predict(self.estimator, X, y, cv=self.cv, method="predict_proba")
        self.rule_ = fit_rule(y, unseen, classes=self.classes_, **{**terms, **(self.limits or {})})
        return self

    def predict(self, X: Any) -> Any:  # noqa: N803
        """The single class of least expected cost, since scikit-learn's tools expect one."""
        probabilities = self._raw(X)
        single = replace(self.rule_, max_set_size=1, allow_empty=False, rewards=None)
        return self.classes_[single.predict(probabilities, classes=self.classes_).argmax(axis=1)]

    def predict_set(self, X: Any) -> np.ndarray:  # noqa: N803
        """The rule's sets, as an (n, K) mask whose columns are `classes_`."""
        probabilities = self._raw(X)
        return self.rule_.predict(probabilities, classes=self.classes_)

    def predict_proba(self, X: Any) -> np.ndarray:  # noqa: N803
        """The probabilities as the rule recalibrates them."""
        probabilities = self._raw(X)
        return self.rule_.calibrated(probabilities, classes=self.classes_)

    def _raw(self, rows: Any) -> Any:
        check_is_fitted(self)
        return self.estimator_.predict_proba(rows)

    def __sklearn_tags__(self) -> Any:
        return replace(super().__sklearn_tags__(), input_tags=get_tags(self.estimator).input_tags)
