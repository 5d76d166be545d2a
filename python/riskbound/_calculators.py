"""Bounds and sample sizes from summary numbers."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._certificate import Certificate
from ._result import FilePath, Result


class Bounds(np.ndarray[Any, np.dtype[np.float64]]):
    """An array of bounds. Each holds on its own; the least of them is no certificate."""

    @property
    def bound(self) -> NDArray[np.float64]:
        """The plain array, so that ``bound(...).bound`` works for arguments of any shape."""
        return np.asarray(self)


def bound(
    method: str,
    *,
    n: ArrayLike,
    empirical: ArrayLike | None = None,
    errors: ArrayLike | None = None,
    delta: ArrayLike = 0.05,
    tried: ArrayLike = 1,
    variance: ArrayLike | None = None,
    kl: ArrayLike | None = None,
    lambda_: ArrayLike | None = None,
    classic: bool = False,
    covering: ArrayLike | None = None,
    log_covering: ArrayLike | None = None,
    dimension: ArrayLike | None = None,
    radius: ArrayLike | None = None,
    side: ArrayLike | None = None,
    epsilon: ArrayLike | None = None,
    lipschitz: ArrayLike | None = None,
    exponent: ArrayLike | None = None,
    modulus: ArrayLike | None = None,
    vc_dimension: ArrayLike | None = None,
    rademacher: ArrayLike | None = None,
    expected: bool = False,
    beta: ArrayLike | None = None,
    max_loss: ArrayLike | None = None,
    excess: bool = False,
    suboptimality: ArrayLike | None = None,
) -> Certificate | Bounds:
    """Bound the true risk of a loss in [0, 1] from summary numbers.

    Numbers give a ``Certificate``. Arrays broadcast, as in a ufunc, and give an array of bounds.

    Args:
        method: binomial, chernoff, hoeffding, hoeffding-bentkus, bernstein or empirical-bernstein;
            for a PAC-Bayes posterior, catoni, linear, mcallester, quadratic or kl; for a class or
            an algorithm, net, vc, rademacher or stability.
        n: Independent examples.
        empirical: Their mean loss. Give this or ``errors``.
        errors: Their count of errors, for a 0/1 loss.
        delta: The chance that the bound is false.
        tried: The predictor is the best of this many.
        variance: For bernstein, a bound on the true variance that was known beforehand; for
            empirical-bernstein, the unbiased sample variance. By default the largest possible.
        kl: KL(posterior || prior), in nats.
        lambda_: The per-example temperature of catoni and linear, fixed beforehand.
        classic: Use 2 sqrt(n), as papers print it, in place of the exact xi(n).
        covering, log_covering: For net, the size of a cover of radius ``epsilon``, or its log.
        dimension, radius, side: Or the parameters' count, and the radius of their ball in any norm
            or the side of their cube in the sup norm. The best ``epsilon`` is then worked out.
        lipschitz, exponent: No loss changes by more than ``lipschitz * distance ** exponent``.
        modulus: Or by more than this over ``epsilon``; 0 if the measured loss is an envelope.
        vc_dimension: That of the class, for vc.
        rademacher: The Rademacher average of the class's losses on this sample or, if ``expected``,
            over samples.
        beta: For stability, the most that replacing one example can change a loss.
        max_loss: For net, rademacher and stability, the loss is from 0 to this.
        excess: Also bound the excess risk over the best of the class, none of whom has a mean loss
            more than ``suboptimality`` below this one's.
    """
    given = {
        "n": n,
        "empirical": empirical,
        "errors": errors,
        "delta": delta,
        "tried": tried,
        "variance": variance,
        "kl": kl,
        "lambda": lambda_,
        "covering": covering,
        "log_covering": log_covering,
        "dimension": dimension,
        "radius": radius,
        "side": side,
        "epsilon": epsilon,
        "lipschitz": lipschitz,
        "exponent": exponent,
        "modulus": modulus,
        "vc_dimension": vc_dimension,
        "rademacher": rademacher,
        "beta": beta,
        "max_loss": max_loss,
        "suboptimality": suboptimality,
    }
    fixed = {"classic": bool(classic), "expected": bool(expected), "excess": bool(excess)}
    numbers = {key: value for key, value in given.items() if value is not None}
    try:
        arrays = np.broadcast_arrays(*(np.asarray(value, float) for value in numbers.values()))
    except (TypeError, ValueError) as error:
        raise _core.InputError(f"the arguments must be numbers that broadcast: {error}") from None
    if arrays[0].ndim == 0:
        scalars = dict(zip(numbers, map(float, arrays), strict=True))
        return Certificate(_core.bound(method, {**fixed, **scalars}))
    rows = np.stack([array.ravel() for array in arrays], axis=1)
    bounds = np.array(_core.bound_rows(method, fixed, list(numbers), rows), float)
    return bounds.reshape(arrays[0].shape).view(Bounds)


class Plan(Result):
    """A sample size; ``n`` is the least for a 0/1 loss. It is an estimate, not a certificate."""

    @property
    def errors(self) -> int:
        """The errors allowed among ``n`` examples."""
        return int(self._fields["errors"])

    @property
    def bound(self) -> float:
        """What they would certify."""
        return float(self._fields["bound"])

    @property
    def n_any_loss(self) -> int:
        """The least n for any loss in [0, 1]."""
        return int(self._fields["n_any_loss"])

    @staticmethod
    def load(path: FilePath) -> "Plan":
        """Read a saved plan."""
        saved = json.loads(Path(path).read_bytes())
        if saved.get("job") != "plan":
            raise _core.InputError(f"{path} is no saved plan")
        return plan(**{key: saved[key] for key in ("target", "empirical", "tried", "delta")})


def plan(*, target: float, empirical: float, tried: int = 1, delta: float = 0.05) -> Plan:
    """Find the least n at which the best of ``tried``, measuring ``empirical``, gets ``target``."""
    options = {"target": target, "empirical": empirical, "tried": tried, "delta": delta}
    return Plan(*_core.plan(options))
