"""What every summary can do."""

import operator
import threading
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, TypeVar

from . import _core
from ._result import FilePath

Summary = TypeVar("Summary", bound="Mergeable")


def check_first_row(first_row: int | None) -> None:
    if first_row is not None and not 0 <= operator.index(first_row) < 2**64:
        raise _core.InputError(f"first_row={first_row} must be 0 or more")


class Mergeable(ABC):
    """Counts that merge, pickle and save."""

    _native: Any

    @staticmethod
    @abstractmethod
    def _deserialize(state: bytes) -> Any: ...

    def _hold(self: Summary, native: Any) -> Summary:
        self._native = native
        self._lock = threading.Lock()  # The core works without the GIL.
        return self

    def _snapshot(self) -> Any:
        with self._lock:
            return self._native.copy()

    @property
    def rows(self) -> int:
        with self._lock:
            return int(self._native.rows())

    @property
    def digest(self) -> str:
        """SHA-256 of the names, the options and the counts. A certificate records it."""
        with self._lock:
            return str(self._native.digest())

    def merge(self: Summary, other: Summary) -> Summary:
        """Add the other summary's rows. Returns this summary.

        Raises:
            InputError: If the columns or options differ, or a row number is in both.
        """
        theirs = other._snapshot()
        with self._lock:
            self._native.merge(theirs)
        return self

    def copy(self: Summary) -> Summary:
        return type(self).__new__(type(self))._hold(self._snapshot())

    def save(self, path: FilePath) -> None:
        """Write the summary, atomically, in a form that every later release reads."""
        _core.write_atomically(path, self.__getstate__())

    @classmethod
    def load(cls: type[Summary], path: FilePath) -> Summary:
        return cls.__new__(cls)._hold(cls._deserialize(Path(path).read_bytes()))

    def __getstate__(self) -> bytes:
        with self._lock:
            return bytes(self._native.serialize())

    def __setstate__(self, state: bytes) -> None:
        self._hold(self._deserialize(state))
