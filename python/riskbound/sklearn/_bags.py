"""Checks that each member of an ensemble was fitted on its own bag of rows, and on no other."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import has_fit_parameter

from .._core import InputError

HOLD_OUT = "To certify it as it is, give examples that it has not seen, and held_out=True"


@dataclass(frozen=True)
class Member:
    estimator: Any
    features: NDArray[Any] | None

    def view(self, X: Any) -> Any:
        is_whole = self.features is None or np.array_equal(self.features, np.arange(X.shape[1]))
        return X if is_whole else X[:, self.features]

    def predict(self, X: Any) -> Any:
        return self.estimator.predict(self.view(X))


def check_blind_resampling(ensemble: Any) -> None:
    """Refuses an ensemble whose bags, or weights of rows, depend on the data."""
    if type(ensemble) not in {RandomForestClassifier, ExtraTreesClassifier, BaggingClassifier}:
        raise InputError(
            f"{type(ensemble).__name__} may resample by class, which voids an out-of-bag bound. "
            f"{HOLD_OUT}"
        )
    for name, value in ensemble.get_params().items():
        if isinstance(value, FrozenEstimator):
            raise InputError(f"{name} is frozen, so it was not fitted on a bag alone. {HOLD_OUT}")
        if name.endswith("class_weight") and value is not None:
            raise InputError(
                f"{name}={value!r} weighs or resamples rows by their class, which voids an "
                f"out-of-bag bound. {HOLD_OUT}"
            )
    if getattr(ensemble, "_sample_weight", None) is not None:
        raise InputError(
            f"it was fitted with sample weights, so its bags were not drawn blindly. {HOLD_OUT}"
        )
    is_whole = ensemble.max_samples in {None, 1.0} or not isinstance(ensemble, BaggingClassifier)
    if not ensemble.bootstrap and is_whole:
        raise InputError(
            f"every member trained on every row. Fit it with bootstrap=True. {HOLD_OUT}"
        )


def _fingerprint(estimator: Any, X: Any) -> NDArray[Any]:
    """As fine an image of a fitted estimator as it offers."""
    if hasattr(estimator, "tree_"):
        tree = estimator.tree_
        return np.concatenate([tree.threshold, tree.weighted_n_node_samples, tree.value.ravel()])
    methods = ("decision_function", "predict_proba", "predict")
    rows = X[:: max(X.shape[0] // 1000, 1)]
    return np.ravel(next(getattr(estimator, m) for m in methods if hasattr(estimator, m))(rows))


def _fit_on_bag(estimator: Any, bag: NDArray[Any], X: Any, y: NDArray[Any]) -> Any:
    """As scikit-learn does, but with the rows outside the bag overwritten."""
    if not has_fit_parameter(estimator, "sample_weight"):
        return estimator.fit(X[bag], y[bag])
    # Such a member is shown every row, at weight 0 outside its bag, and may peek at those.
    counts = np.bincount(bag, minlength=len(y))
    outside = np.flatnonzero(counts == 0)
    order = np.arange(len(y))
    order[outside] = bag[0]
    labels = y[order]
    absent = np.setdiff1d(y, labels)  # The list of classes must stay as it was.
    labels[outside[: len(absent)]] = absent
    return estimator.fit(X[order], labels, sample_weight=counts)


def is_reproduced(member: Member, bag: NDArray[Any], X: Any, y: NDArray[Any]) -> bool:
    """Whether fitting a copy on that bag of these rows gives the member again."""
    if bag.max() >= len(y):
        return False
    X = member.view(X)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The user has seen them at the first fit.
            again = _fit_on_bag(clone(member.estimator), bag, X, y)
    except ValueError:
        return False
    first, second = _fingerprint(member.estimator, X), _fingerprint(again, X)
    return first.shape == second.shape and np.allclose(first, second, rtol=1e-6, atol=1e-9)
