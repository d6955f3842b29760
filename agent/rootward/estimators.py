"""CFP and SCFE as scikit-learn selectors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rootward.blankets.blanket import Blanket
from rootward.blankets.cfp import check_count, prioritised
from rootward.blankets.sample import Sample
from rootward.blankets.scfe import stable_members
from rootward.model.arrays import Floats, Ints, Mask

_CELLS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _BlanketSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """`blanket_` and `support_` mark the Markov blanket and the selected features."""

    def _learn(self, X: ArrayLike, y: ArrayLike) -> tuple[Blanket, Floats, Ints]:
        features, outcome = validate_data(
            self, X, y, y_numeric=True, ensure_min_samples=2, **_CELLS
        )
        values = np.vstack([features.T, np.asarray(outcome, np.float64)])
        # The first of two copies wins, so names decide where there are any.
        candidates = np.argsort(getattr(self, "feature_names_in_", np.arange(len(values) - 1)))
        blanket = Blanket(Sample(values), len(candidates), candidates)
        self.blanket_ = self._marked(blanket.members)
        return blanket, values, candidates

    def _marked(self, features: ArrayLike) -> Mask:
        return np.isin(np.arange(self.n_features_in_), features)

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "support_")
        support: Mask = self.support_
        return support

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class CFPSelector(_BlanketSelector):
    """The `k` best features: parents and children, then spouses, then by correlation.

    `ranking_` holds each feature's place, from 1.
    """

    def __init__(self, k: int = 10) -> None:
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_count(self.k)
        blanket, _, candidates = self._learn(X, y)
        self.ranking_ = np.argsort(prioritised(blanket, candidates)) + 1
        self.support_ = self.ranking_ <= self.k
        return self


class SCFESelector(_BlanketSelector):
    """The Markov blanket, without the children that are shifted in the target."""

    def fit(self, X: ArrayLike, y: ArrayLike, X_target: ArrayLike | None = None) -> Self:
        """`X_target` is a sample from where the model will be used. Without it, none is shifted."""
        blanket, values, _ = self._learn(X, y)
        self.support_ = self.blanket_
        if X_target is not None:
            target = validate_data(self, X_target, reset=False, **_CELLS).T
            self.support_ = self._marked(stable_members(blanket, values, target))
        return self
