"""Train and certify on the same data."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _features, _tables
from ._certificate import Certificate
from ._features import Names
from ._linear_model import LinearModel
from ._result import FilePath
from ._summary import thread_count


class FitCertificate(Certificate):
    """A certificate, with the model that it is about."""

    @staticmethod
    def load(path: FilePath) -> "FitCertificate":
        """Read a saved certificate from ``fit``. That checks no claim: ``verify`` does."""
        return FitCertificate(_core.Certificate.load(path))

    @staticmethod
    def from_json(text: str) -> "FitCertificate":
        return FitCertificate(_core.Certificate.from_json(text))

    @property
    def model(self) -> LinearModel:
        return LinearModel(_core.model_of(self._native))

    @property
    def deterministic_bound(self) -> float:
        """The bound on ``predict``. It is ``bound`` itself, except by PAC-Bayes."""
        further = self.bound_on("deterministic_risk")
        return self.bound if further is None else further

    def predict(self, data: Any, **options: Any) -> NDArray[Any]:
        """Short for ``model.predict``."""
        return self.model.predict(data, **options)


def _numbers(given: ArrayLike | None) -> list[Any]:
    return [] if given is None else list(np.ravel(given).tolist())


def fit(
    data: Any,
    y: Any = None,
    *,
    target: str | None = None,
    method: str = "pac-bayes",
    model: str = "auto",
    delta: float = 0.05,
    range: tuple[float, float] | None = None,
    positive: Any = (),
    center: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    feature_norm: float | None = None,
    split: float | None = None,
    seed: int = 0,
    penalty: ArrayLike | None = None,
    margin: ArrayLike | None = None,
    radius: ArrayLike | None = None,
    continuity: str | None = None,
    spread: ArrayLike | None = None,
    lambda_: ArrayLike | None = None,
    compare: bool = False,
    features: Names = (),
    ignore: Names = (),
    categorical: Names = (),
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int = 0,
    threads: int | None = None,
) -> FitCertificate:
    """Train a linear model, and bound its true risk from the same rows.

    The rows must be independent draws from the data that you will meet. The features and every
    option must be fixed without seeing them: a scaler fitted on these rows voids the bound.

    Args:
        data: One row an example: an array, a pandas, Polars or Arrow table, a dict of columns, or
            a path. A column of text gets a weight for each level.
        y: What to predict: any two labels or, with ``range``, numbers.
        target: Or the column of ``data`` that holds it.
        method: pac-bayes, rademacher, net, vc, stability or hold-out.
        model: logistic, hinge or ridge. By default ridge with a ``range``, else logistic.
        delta: The chance that any claim of the certificate is false.
        range: Makes it a regression, whose target lies in this range on any example.
        positive: Of many labels, those to tell from the rest.
        center, scale: Numbers become ``(x - center) / scale``: one value, or one for each column.
        feature_norm: Scaled rows are clipped to this length. Else a classifier's get length 1.
        split: The share of rows kept from the bound, to learn the scaling and the prior, or the
            hold-out's model. By default 0; 0.7 for hold-out; 0.2 for an unscaled regression.
        seed: Draws the split.
        penalty: A grid. Training minimises the mean loss plus ``penalty * |w|**2 / 2``.
        margin: A grid: for rademacher and net, of unit weights; for stability, of the score.
        radius: A grid of bounds on ``|w|``, for a regression by rademacher or net.
        continuity: For net: envelope, lipschitz or modulus.
        spread: For pac-bayes, a grid of standard deviations of each weight.
        lambda_: For pac-bayes, a grid of temperatures: use Catoni's bound, not the kl bound.
        compare: Also list what the other routes would give. The list certifies nothing.
        features, ignore: The columns to predict from, or to leave out.
        categorical: Columns whose numbers name levels.
        encoding, separator, decimal, header, skip_lines: A file's format, where it is unclear.
        threads: Every core by default. It cannot change the result.

    Raises:
        InputError: For bad input, with its place. No row is ever dropped.
    """
    grids = {"penalty": penalty, "margin": margin, "radius": radius, "spread": spread}
    lists = grids | {"lambda": lambda_, "center": center, "scale": scale}
    settings: dict[str, Any] = {key: _numbers(values) for key, values in lists.items()} | {
        "method": method,
        "model": model,
        "delta": delta,
        "range": None if range is None else _numbers(range),
        "positive": _features.as_names(positive),
        "feature_norm": feature_norm,
        "split": split,
        "seed": seed,
        "continuity": continuity or "",
        "compare": bool(compare),
    }
    roles = _features.column_roles(target, features, ignore, categorical)
    roles["file_format"] = _tables.file_format(encoding, separator, decimal, header, skip_lines)
    if isinstance(data, str | os.PathLike):
        if y is not None:
            raise _core.InputError("a file holds its own target. Name that column with target=")
        return FitCertificate(_core.fit_file(data, settings | roles, thread_count(threads)))
    if y is not None and target is not None:
        raise _core.InputError("give either y or target=, not both")
    table, column, roles = _features.prepare(data, y, roles)
    return FitCertificate(_core.fit_table(table, column, settings | roles, thread_count(threads)))


def verify_fit(certificate: Certificate, data: Any, threads: int) -> _core.Verification:
    """``data`` is a table that holds the target, or the pair (X, y)."""
    settings = certificate.to_dict()["settings"]
    data, y = data if isinstance(data, tuple) and len(data) == 2 else (data, None)
    is_named = _tables.named_columns(data) is not None
    kept = ("target", "features", "ignore", "categorical") if is_named else ()
    roles = _features.column_roles() | {key: settings[key] for key in kept if key in settings}
    if y is None and not roles["target"]:
        raise _core.InputError("give the data as the pair (X, y)")
    return _core.verify_fit(certificate._native, *_features.prepare(data, y, roles), threads)
