"""Sandwich inference for the user's own loss."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _columns, _core, _tables
from ._infer import error_settings
from ._inference import Inference
from ._result import FilePath

Derivative = ArrayLike | Callable[[NDArray[np.float64]], ArrayLike]


def _value_at(what: str, given: Derivative | None, parameters: list[float]) -> NDArray[Any] | None:
    if given is None:
        return None
    array = _tables.as_array(given(np.array(parameters)) if callable(given) else given)
    if what == "Hessian" and array.dtype.kind in "iuf":
        is_per_row = array.ndim == 3 or (array.ndim == 1 and len(parameters) == 1)
        array = array.mean(axis=0, dtype=float) if is_per_row else array
    numbers = _tables.readable(np.atleast_1d(array))
    if numbers is None or numbers.ndim > 2:
        raise _core.InputError(f"the {what} must be a vector or a matrix of numbers")
    return numbers


def infer_loss(
    gradients: Derivative,
    hessian: Derivative,
    estimate: ArrayLike,
    *,
    losses: Derivative | None = None,
    leverage: Derivative | None = None,
    names: Sequence[str] | None = None,
    covariance: str | None = None,
    cluster: ArrayLike | None = None,
    delta: float = 0.05,
    resamples: int | None = None,
    seed: int = 0,
    influence: bool | FilePath = False,
) -> Inference:
    """What ``infer`` gives, for the minimiser of any smooth loss with p parameters.

    Each derivative is an array, taken at ``estimate``, or a function of the parameters. If
    ``gradients`` is a function, the minimum is found by Newton's method, the Hessian is checked
    against the gradients, and the asymptotics are checked by refits.

    Args:
        gradients: n by p: the gradient of each example's loss, with that of any penalty added.
        hessian: p by p: the mean over the examples, not the sum. Or n by p by p, one for each.
        estimate: The minimiser or, with functions, where to start.
        losses: Each example's loss. It gives the corrected risk, and steadies the search.
        leverage: Each example's leverage. HC2 and HC3 need it.
        names: Of the parameters. By default, a pandas ``estimate``'s index.
        cluster: Each example's cluster.
        covariance, delta, resamples, seed, influence: As for ``infer``.

    Raises:
        InputError: If the point is no strict minimum, or a shape or a value is wrong.
    """
    start = _tables.readable(np.atleast_1d(_tables.as_array(estimate)))
    if start is None or start.ndim != 1:
        raise _core.InputError("the estimate must be a vector of numbers")
    if names is None and _tables.library_of(estimate) == "pandas":
        names = list(getattr(estimate, "index", ()))
    settings = error_settings(covariance, delta, resamples, seed, influence) | {
        "estimate": start.astype(float).tolist(),
        "names": [] if names is None else [str(name) for name in names],
    }

    def derivatives(parameters: list[float], with_hessian: bool) -> list[NDArray[Any] | None]:
        return [
            _value_at("gradients", gradients, parameters),
            _value_at("Hessian", hessian if with_hessian else None, parameters),
            _value_at("losses", losses, parameters),
            _value_at("leverage", leverage, parameters),
        ]

    groups: list[_columns.Group] = []
    if cluster is not None:
        groups.append((["cluster"], *_columns.encode("cluster", cluster, as_labels=True)))
    return Inference(*_core.infer_own(derivatives, callable(gradients), groups, settings))
