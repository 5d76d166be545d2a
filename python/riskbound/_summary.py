"""A mergeable summary of losses."""

import json
import operator
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _tables
from ._result import FilePath


def whole_number(name: str, value: object) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= int(value) < 2**64:
        raise _core.InputError(f"{name}={value!r} must be a whole number, from 0 to 2**64 - 1")
    return int(value)


def loss_settings(
    loss: str | None = None,
    range: tuple[float, float] | None = None,
    score: bool = False,
    baseline: str | None = None,
    anchor: str | None = None,
    draws: int = 256,
    seed: int = 0,
) -> dict[str, Any]:
    """What a summary keeps, as the core takes it."""
    if loss is not None and str(loss).lower().replace("_", "-") != "zero-one":
        raise _core.InputError(
            f"loss={loss!r} is unknown. Give loss='zero-one', or range=(a, b) for any other loss"
        )
    if range is not None and np.shape(range) != (2,):
        raise _core.InputError(f"range={range!r} must be two numbers, such as (0, 10)")
    low, high = (0, 1) if range is None else range
    return {
        "zero_one": loss is not None,
        "low": low,
        "high": high,
        "score": bool(score),
        "baseline": "" if baseline is None else str(baseline),
        "anchor": "" if anchor is None else str(anchor),
        "draws": whole_number("draws", draws),
        "seed": whole_number("seed", seed),
    }


def thread_count(threads: int | None) -> int:
    if threads is not None and not 0 <= operator.index(threads) < 2**32:
        raise _core.InputError(f"threads={threads} must be positive, or None for every core")
    return int(threads or 0)


class LossSummary:
    """All that ``certify`` needs from a table of losses, in a size that does not grow with it.

    The batches and the merges cannot change a certificate. Nor can the order of the rows, except
    that random signs go by row number. Summaries pickle.

    Args:
        candidates: Their names, or their number.
        methods: Those that it must serve, among the methods that need a larger summary:
            anchor, rademacher, rademacher-variance, massart, dudley; or ``"all"``.
        loss, range, score, baseline, anchor, draws, seed: As for ``certify``.
    """

    def __init__(
        self,
        candidates: Sequence[str] | int = 1,
        *,
        loss: str | None = None,
        range: tuple[float, float] | None = None,
        score: bool = False,
        baseline: str | None = None,
        methods: Sequence[str] | str = (),
        anchor: str | None = None,
        draws: int = 256,
        seed: int = 0,
    ) -> None:
        if isinstance(candidates, int | np.integer):
            candidates = _tables.default_names(candidates)
        names = [candidates] if isinstance(candidates, str) else [str(name) for name in candidates]
        settings = loss_settings(loss, range, score, baseline, anchor, draws, seed)
        settings["methods"] = [methods] if isinstance(methods, str) else list(methods)
        self._hold(_core.LossSummary(names, settings))

    def _hold(self, native: _core.LossSummary) -> "LossSummary":
        self._native = native
        self._lock = threading.Lock()  # The core works without the GIL.
        return self

    @classmethod
    def _empty(cls, names: Sequence[str], settings: dict[str, Any]) -> "LossSummary":
        return cls.__new__(cls)._hold(_core.LossSummary([str(name) for name in names], settings))

    def _snapshot(self) -> _core.LossSummary:
        with self._lock:
            return self._native.copy()

    def _settings(self) -> dict[str, Any]:
        return dict(json.loads(self._native.settings()))

    @property
    def rows(self) -> int:
        with self._lock:
            return self._native.rows()

    @property
    def candidates(self) -> list[str]:
        return self._native.candidates()

    @property
    def digest(self) -> str:
        """SHA-256 of the names, the options and the counts. A certificate records it."""
        with self._lock:
            return self._native.digest()

    def add(
        self, losses: Any, *, first_row: int | None = None, threads: int | None = None
    ) -> "LossSummary":
        """Add a batch: an array, a list or a table, one row an example. Returns this summary.

        Rows are numbered from ``first_row``, by default the number after the highest one held.
        Summaries that will be merged must number their rows apart. A refused batch changes nothing.
        """
        if first_row is not None and not 0 <= operator.index(first_row) < 2**64:
            raise _core.InputError(f"first_row={first_row} must be 0 or more")
        numbers = self._as_numbers(losses)
        with self._lock:
            self._native.add(numbers, first_row, thread_count(threads))
        return self

    def _as_numbers(self, losses: Any) -> NDArray[Any]:
        columns = _tables.named_columns(losses)
        if columns is not None:
            given, by_name = [name for name, _ in columns], dict(columns)
            if sorted(given) != sorted(self.candidates):
                raise _core.InputError(
                    f"the batch has the columns {given[:12]}, not {self.candidates[:12]}"
                )
            losses = _tables.as_rows([by_name[name] for name in self.candidates]).T
        numbers = _tables.as_numbers(losses)
        if numbers is not None:
            return numbers
        try:
            return _tables.as_rows(losses).astype(float, casting="unsafe")
        except (TypeError, ValueError) as error:
            raise _core.InputError(f"the batch has a missing value, or text: {error}") from None

    def merge(self, other: "LossSummary") -> "LossSummary":
        """Add the other summary's rows. Returns this summary.

        Raises:
            InputError: If the columns or options differ, or a row number is in both.
        """
        theirs = other._snapshot()
        with self._lock:
            self._native.merge(theirs)
        return self

    def copy(self) -> "LossSummary":
        return LossSummary.__new__(LossSummary)._hold(self._snapshot())

    def save(self, path: FilePath) -> None:
        """Write the summary, atomically, in a form that every later release reads."""
        _core.write_atomically(path, self.__getstate__())

    @staticmethod
    def load(path: FilePath) -> "LossSummary":
        native = _core.LossSummary.deserialize(Path(path).read_bytes())
        return LossSummary.__new__(LossSummary)._hold(native)

    def __getstate__(self) -> bytes:
        with self._lock:
            return self._native.serialize()

    def __setstate__(self, state: bytes) -> None:
        self._hold(_core.LossSummary.deserialize(state))

    def __repr__(self) -> str:
        return f"<LossSummary: {self.rows:,} rows by {len(self.candidates):,} candidates>"
