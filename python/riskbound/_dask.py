"""A Dask array or data frame as one summary: a map over its partitions, and a tree of merges."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from . import _core, _tables
from ._mergeable import Summary
from ._summary import LossSummary

_FAN_IN = 8


def _summarize(
    part: Any, names: list[str], settings: dict[str, Any], first_row: int
) -> LossSummary:
    if _tables.library_of(part) == "pandas":
        part = part.set_axis(names, axis="columns")
    # Dask already runs a task on each core.
    return LossSummary._empty(names, settings).add(part, first_row=first_row, threads=1)


def _merge(first: Summary, *others: Summary) -> Summary:
    # A task may run again after a worker dies, so it must not change its inputs.
    total = first.copy()
    for other in others:
        total.merge(other)
    return total


def merge_in_tree(level: list[Any], merge: Callable[..., Any]) -> Any:
    """One delayed value from many, which keep their order."""
    import dask

    while len(level) > 1:
        groups = (level[first : first + _FAN_IN] for first in range(0, len(level), _FAN_IN))
        level = [dask.delayed(merge)(*group) for group in groups]
    return level[0]


def _array_parts(array: Any) -> tuple[list[str], list[Any], Sequence[float]]:
    if array.ndim not in {1, 2}:
        raise _core.InputError(f"the array has {array.ndim} dimensions; it needs 1 or 2")
    if any(size != size for size in array.shape):  # Unknown sizes are NaN.
        array = array.copy().compute_chunk_sizes()
    if array.ndim == 2 and array.numblocks[1] > 1:
        array = array.rechunk({0: "auto", 1: -1})
    width = array.shape[1] if array.ndim == 2 else 1
    return _tables.default_names(width), list(array.to_delayed().ravel()), array.chunks[0]


def _frame_parts(frame: Any) -> tuple[list[str], list[Any], Sequence[float]]:
    if frame.ndim == 1:
        frame = frame.to_frame(frame.name or "column 1")
    # True row numbers cost a pass. With them, errors name their row, and random signs, which are
    # keyed by row, do not depend on the partitions.
    import dask

    parts = frame.to_delayed()
    sizes = dask.compute(*(dask.delayed(len)(part) for part in parts))
    return [str(name) for name in frame.columns], parts, sizes


def partitions(table: Any) -> tuple[list[str], list[Any], Sequence[float]]:
    """The names of the columns, delayed parts of whole rows, and their numbers of rows."""
    return (_array_parts if hasattr(table, "chunks") else _frame_parts)(table)


def merged(summaries: list[Any]) -> Any:
    """Computes delayed summaries, and their sum."""
    return merge_in_tree(summaries, _merge).compute()


def summarize(losses: Any, names: Sequence[str] | None, settings: dict[str, Any]) -> LossSummary:
    """Runs on whatever scheduler Dask is set to use."""
    import dask

    own_names, parts, sizes = partitions(losses)
    names = own_names if names is None else [str(name) for name in names]
    if len(names) != len(own_names):
        raise _core.InputError(f"there are {len(names)} names for {len(own_names)} columns")
    LossSummary._empty(names, settings)  # Refuses bad settings before the cluster starts work.

    # Wrapped once, so that the graph holds one copy and Dask does not walk through them.
    shared = [dask.delayed(item, traverse=False) for item in (names, settings)]
    starts = itertools.accumulate(map(int, sizes), initial=0)
    level = [
        dask.delayed(_summarize)(part, *shared, start)
        for part, start in zip(parts, starts, strict=False)
    ]
    summary: LossSummary = merged(level)
    return summary
