"""The main job."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _sources, _tables
from ._certificate import Certificate
from ._result import FilePath
from ._summary import LossSummary, loss_settings, thread_count

Weights = Mapping[str, float] | ArrayLike | FilePath


def weights_settings(given: Any, role: str) -> dict[str, Any] | None:
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        values, names = _core.load_weights(given)
        return {"values": values, "names": names}
    is_named = isinstance(given, Mapping) or (
        _tables.library_of(given) == "pandas" and type(given.index).__name__ != "RangeIndex"
    )
    if is_named:
        pairs = list(given.items())
        return {"values": [value for _, value in pairs], "names": [str(key) for key, _ in pairs]}
    if np.ndim(given) != 1:
        raise _core.InputError(f"the {role} must have one weight for each candidate")
    return {"values": np.asarray(given).tolist(), "names": []}


def _check_unchanged(summary: LossSummary, declared: dict[str, Any], roles: dict[str, Any]) -> None:
    held, default = summary._settings(), loss_settings()
    changed = [key for key, value in declared.items() if value not in (default[key], held[key])]
    if changed or any(roles.values()):
        raise _core.InputError(
            "a summary's loss, range, score, baseline, anchor, draws and seed are fixed when it is "
            "made, and its columns play no other parts"
        )


def certify(
    losses: Any,
    *,
    loss: str | None = None,
    range: tuple[float, float] | None = None,
    score: bool = False,
    names: Sequence[str] | None = None,
    delta: float = 0.05,
    method: str = "auto",
    tried: int | None = None,
    prior: Weights | None = None,
    posterior: Weights | None = None,
    lambda_: float | Sequence[float] | None = None,
    classic: bool = False,
    anchor: str | None = None,
    draws: int = 256,
    seed: int = 0,
    baseline: str | None = None,
    excess: bool = False,
    compare: bool = False,
    label: str | None = None,
    id: str | None = None,
    candidate: str | None = None,
    value: str | None = None,
    unit: str | None = None,
    where: Mapping[str, object] | str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    stack: bool = False,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int = 0,
    threads: int | None = None,
) -> Certificate:
    """Pick the best candidate, or a posterior over candidates, and bound its true risk.

    The rows must be independent draws from the data that you will meet. The candidates, and every
    option but ``posterior``, must be fixed without seeing them.

    Args:
        losses: One row an example, one column a candidate: an array (a contiguous one is not
            copied), a list, a dict of columns, a pandas, Polars or Arrow table, a Dask array or
            data frame, a ``LossSummary``, or a path or list of paths.
        loss: ``"zero-one"`` if every value is 0 or 1 on any example. It gives the tightest bound.
        range: What the values can be on any example, seen or unseen; (0, 1) by default.
        score: Higher is better, so the claim is a lower bound.
        names: The names of an array's columns.
        delta: The chance that any claim of the certificate is false.
        method: As for the command; ``riskbound certify --help`` lists them.
        tried: Candidates tried in all, those left out of ``losses`` included.
        prior: Weights by name, by position, or in a file. Equal by default.
        posterior: The same, for PAC-Bayes. By default, the one with the least bound.
        lambda_: The per-example temperature of catoni, or a grid of them that shares delta.
        classic: Use 2 sqrt(n), as papers print it, in place of the exact xi(n).
        anchor: The candidate from which anchor, rademacher-variance, massart and dudley measure
            the others. By default, each row's majority of 0/1 losses, or mean of real ones.
        draws, seed: How many vectors of random signs the Rademacher methods draw, and which.
        baseline: Also bound how much better the winner is than this candidate.
        excess: Also bound the winner's excess risk over the best candidate.
        compare: Also list what other methods would give. The list certifies nothing.
        label: The column of true labels; the others are then predictions.
        id, candidate, value: The columns of a long table, or of a file for each candidate.
        unit: Rows that share this column's value are averaged into one example.
        where: Read only the rows with these values, as ``{"split": "test"}``.
        ignore: Columns that are no candidates.
        stack: Several files are more rows of one table, not a candidate each.
        encoding, separator, decimal, header, skip_lines: A file's format, where it is unclear.
        threads: Every core by default. It cannot change the result.

    Raises:
        InputError: For bad input, with its place. No row is ever dropped or clipped.
    """
    if isinstance(where, Mapping):
        where = [f"{column}={wanted}" for column, wanted in where.items()]
    columns = {"label": label, "id": id, "candidate": candidate, "value": value, "unit": unit}
    for role, column in columns.items():
        if column is not None and not np.isscalar(column):
            raise _core.InputError(f"{role}= names a column. Put those values in the table first")
    roles: dict[str, Any] = {key: "" if c is None else str(c) for key, c in columns.items()}
    roles |= {
        "where": _tables.as_texts(where),
        "ignore": _tables.as_texts(ignore),
        "stack": bool(stack),
    }
    declared = loss_settings(loss, range, score, baseline, anchor, draws, seed)
    settings: dict[str, Any] = declared | {
        "method": method,
        "delta": delta,
        "tried": tried,
        "prior": weights_settings(prior, "prior"),
        "posterior": weights_settings(posterior, "posterior"),
        "lambda": [] if lambda_ is None else np.ravel(lambda_).tolist(),
        "classic": bool(classic),
        "excess": bool(excess),
        "compare": bool(compare),
        "roles": roles,
        "file_format": _tables.file_format(encoding, separator, decimal, header, skip_lines),
    }
    _core.check_certify_options(settings)
    settings["methods"] = _core.summary_methods(settings)
    if isinstance(losses, LossSummary):
        _check_unchanged(losses, declared, roles)
    if names is not None and (isinstance(losses, LossSummary) or _tables.as_paths(losses)):
        raise _core.InputError("names= is for arrays; files and summaries have their own names")

    workers = thread_count(threads)
    source = _sources.prepare(losses, names, settings, workers)
    if isinstance(source, _core.LossSummary):
        return Certificate(_core.certify_summary(source, settings, workers))
    if isinstance(source, _core.Frame):
        return Certificate(_core.certify_frame(source, settings, workers))
    return Certificate(_core.certify_files(source, settings, workers))
