"""Sandwich inference for the built-in models."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _columns, _core, _infer_dask, _tables
from ._inference import Inference
from ._result import FilePath
from ._summary import thread_count

Names = str | Sequence[str]


def error_settings(
    covariance: str | None,
    delta: float,
    resamples: int | None,
    seed: int,
    influence: bool | FilePath,
) -> dict[str, Any]:
    is_path = isinstance(influence, str | os.PathLike)
    return {
        "covariance": covariance or "",
        "delta": delta,
        "resamples": resamples,
        "seed": seed,
        "keep_influence": not is_path and bool(influence),
        "influence_file": os.fspath(influence) if isinstance(influence, str | os.PathLike) else "",
    }


def _is_name(given: object) -> bool:
    return isinstance(given, str | int)


def _name_list(given: Any) -> list[str]:
    if given is None:
        return []
    return [str(given)] if _is_name(given) else [str(name) for name in given]


def _table_columns(data: Any, names: Sequence[str] | None) -> list[tuple[str, Any]]:
    columns = _tables.named_columns(data)
    if columns is None:
        rows = _tables.as_rows(data)
        if rows.dtype.kind == "U" and isinstance(data, list | tuple):
            rows = _tables.as_rows(np.array(data, dtype=object))
        columns = list(zip(_tables.default_names(rows.shape[1]), rows.T, strict=True))
    if names is None:
        return columns
    if len(names) != len(columns):
        raise _core.InputError(f"there are {len(names)} names for {len(columns)} columns")
    return [(str(name), values) for name, (_, values) in zip(names, columns, strict=True)]


def _append(columns: list[tuple[str, Any]], data: Any, role: str, values: Any) -> str:
    """Adds a column that was given by its values, and returns its name."""
    _tables.check_aligned(data, values, role)
    own_name = getattr(values, "name", None)
    name = own_name if isinstance(own_name, str) and own_name else role
    if name in dict(columns):
        if own_name == name:
            raise _core.InputError(f"the table has a column {name!r} too. Give {role}={name!r}")
        name = f"({role})"
    columns.append((name, values))
    return name


def infer(
    data: Any,
    target: Any,
    *,
    model: str = "linear",
    features: Names | None = None,
    ignore: Names | None = None,
    categorical: Names | None = None,
    names: Sequence[str] | None = None,
    intercept: bool = True,
    ridge: float = 0.0,
    covariance: str | None = None,
    cluster: Any = None,
    delta: float = 0.05,
    resamples: int | None = None,
    seed: int = 0,
    influence: bool | FilePath = False,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int = 0,
    threads: int | None = None,
) -> Inference:
    """Fit a regression, with standard errors that hold even if the model is wrong.

    Every result is asymptotic: an estimate, never a certificate. Rows with a missing value are
    dropped and counted. Read the result's ``notes``.

    Args:
        data: One row an example: an array (it is not copied), a dict of columns, a pandas, Polars
            or Arrow table, a Dask data frame, or a path. Text columns become dummies.
        target: The name of the column to be explained, or its values.
        model: linear, logistic, poisson or huber.
        features: The columns that explain it. By default, all that play no other part.
        ignore: Columns that are no features.
        categorical: Features whose numbers are labels. Those of a categorical type are, already.
        names: The names of an array's columns.
        intercept: Whether to add one.
        ridge: Adds ridge/2 times the squared slopes to the mean loss.
        covariance: HC0, HC1 (the default), HC2 or HC3.
        cluster: A column's name, or its values. Rows that share a value may be dependent.
        delta: Intervals have the level ``1 - delta``.
        resamples: Refits that check the asymptotics. By default 200, or 0 for a large table.
        seed: For those refits.
        influence: True keeps every row's influence in the result; a path writes it as CSV.
        encoding, separator, decimal, header, skip_lines: A file's format, where it is unclear.
        threads: Every core by default. It cannot change the result.

    Raises:
        InputError: For bad input, with its place, and where no finite estimate exists.
    """
    if features is not None and not _name_list(features):
        raise _core.InputError("features= is empty. For the intercept alone, pass only the target")
    roles = {"target": target} | ({} if cluster is None else {"cluster": cluster})
    by_value = {role: given for role, given in roles.items() if not _is_name(given)}
    settings = error_settings(covariance, delta, resamples, seed, influence) | {
        "target": "",
        "cluster": "",
        **{role: str(given) for role, given in roles.items() if role not in by_value},
        "model": model,
        "features": _name_list(features),
        "ignore": _name_list(ignore),
        "categorical": _name_list(categorical),
        "intercept": bool(intercept),
        "ridge": ridge,
    }
    workers = thread_count(threads)
    is_file = isinstance(data, str | os.PathLike)
    is_dask = _tables.library_of(data) == "dask"
    if (is_file or is_dask) and (by_value or names is not None):
        raise _core.InputError(
            "files and Dask data frames have their own columns: give their names"
        )
    if is_file:
        settings["file_format"] = _tables.file_format(
            encoding, separator, decimal, header, skip_lines
        )
        return Inference(*_core.infer_file(data, settings, workers))
    if is_dask:
        if not hasattr(data, "columns"):
            raise _core.InputError("make a Dask data frame of it: dask.dataframe.from_dask_array")
        return _infer_dask.infer(data, settings)
    columns = _table_columns(data, names)
    for role, values in by_value.items():
        settings[role] = _append(columns, data, role, values)
    return Inference(*_core.infer_columns(_columns.groups_of(columns, settings), settings, workers))
