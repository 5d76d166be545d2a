"""Whatever holds the losses, in the form that the core certifies or verifies."""

from collections.abc import Mapping, Sequence
from typing import Any

from . import _core, _dask, _tables
from ._result import FilePath
from ._summary import LossSummary

CROSS_VALIDATION = (
    "cross-validation scores cannot be certified: each fold scores another model, trained on the "
    "other folds' examples, so the scores are not independent, and none is of the refitted model "
    "that you would ship. Hold examples out, and use riskbound.sklearn.certify_grid"
)


def with_index(frame: Any, roles: Mapping[str, Any]) -> Any:
    """A pandas object with its index as columns, where a role names it."""
    wanted = {roles.get(role) for role in ("id", "unit", "candidate", "label")}
    named = [name for name in frame.index.names if name and name in wanted]
    if named:
        return frame.reset_index(level=named)
    if (
        not any(roles.get(role) for role in ("id", "unit", "candidate"))
        and not frame.index.is_unique
    ):
        raise _core.InputError(
            f"the index repeats {frame.index[frame.index.duplicated()].tolist()[0]!r}. Remove the "
            "copies or average them with unit=; if the rows are different examples, call "
            "reset_index(drop=True)"
        )
    return frame


def _from_dask(losses: Any, names: Sequence[str] | None, settings: dict[str, Any]) -> LossSummary:
    used = [role for role, column in settings.get("roles", {}).items() if column]
    if used:
        raise _core.InputError(
            f"{used[0]}= does not apply to Dask. Shape the data there first, into one row of "
            "losses for each example"
        )
    return _dask.summarize(losses, names, settings)


def prepare(
    losses: Any, names: Sequence[str] | None, settings: dict[str, Any], threads: int
) -> list[FilePath] | _core.Frame | _core.LossSummary:
    """Files and frames are for the core to read; anything else is summarised here."""
    if hasattr(losses, "cv_results_") or (
        isinstance(losses, Mapping) and {"split0_test_score", "test_score"} & set(losses)
    ):
        raise _core.InputError(CROSS_VALIDATION)
    if isinstance(losses, LossSummary):
        snapshot: _core.LossSummary = losses._snapshot()
        return snapshot
    if paths := _tables.as_paths(losses):
        return paths
    library = _tables.library_of(losses)
    if library == "dask":
        return _from_dask(losses, names, settings)._native
    roles = settings.get("roles", {})
    if library == "pandas":
        losses = with_index(losses, roles)
    is_plain = not any(roles.values()) and _tables.named_columns(losses) is None
    numbers = _tables.as_numbers(losses) if is_plain else None
    if numbers is None:
        return _tables.as_frame(losses, names)
    names = _tables.default_names(numbers.shape[1]) if names is None else names
    return LossSummary._empty(names, settings).add(numbers, threads=threads)._native
