"""Arrays and data frames in the forms that the core reads. No frame library is imported."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._result import FilePath

Column = NDArray[Any] | list[str]


def library_of(data: object) -> str:
    """The package that the object's class comes from or derives from, if it is one we know."""
    packages = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((p for p in packages if p in {"pandas", "polars", "pyarrow", "dask"}), "")


def check_aligned(table: Any, column: Any, role: str) -> None:
    """Rows are paired by position, which is wrong where two pandas indexes differ."""
    both_pandas = library_of(table) == library_of(column) == "pandas"
    if both_pandas and hasattr(column, "index") and not column.index.equals(table.index):
        raise _core.InputError(
            f"the {role} has another index than the table. Align them, or pass its .to_numpy()"
        )


def as_paths(data: object) -> list[FilePath] | None:
    """The files that ``data`` names, if it is a path or a list of paths."""
    items: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    return items if items and all(isinstance(item, str | os.PathLike) for item in items) else None


def file_format(
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int = 0,
) -> dict[str, Any]:
    texts = {"encoding": encoding or "", "separator": separator or "", "decimal": decimal or ""}
    return texts | {"header": header, "skip_lines": skip_lines}


def default_names(count: int) -> list[str]:
    return [f"column {number}" for number in range(1, count + 1)]


def named_columns(data: Any) -> list[tuple[str, Any]] | None:
    """The names and columns of a table; None for an array or a list."""
    library = library_of(data)
    if library == "polars" and hasattr(data, "collect"):
        data = data.collect()
    if isinstance(data, Mapping) or (library == "pandas" and data.ndim == 2):
        return [(str(name), column) for name, column in data.items()]
    if library == "polars" and hasattr(data, "columns"):
        return [(name, data[name]) for name in data.columns]
    if library == "pyarrow" and hasattr(data, "column_names"):
        # pandas stores its index in Arrow and Parquet under such a name.
        pairs = zip(data.column_names, data.columns, strict=True)
        return [(name, part) for name, part in pairs if not name.startswith("__index_level_")]
    if library in {"pandas", "polars"} and getattr(data, "name", None):
        return [(str(data.name), data)]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    return None


def columns_in_order(batch: Any, names: Sequence[str]) -> list[Any] | None:
    """The columns of a table that has exactly these names; None for an array or a list."""
    columns = named_columns(batch)
    if columns is None:
        return None
    given, by_name = [name for name, _ in columns], dict(columns)
    if sorted(given) != sorted(names):
        raise _core.InputError(f"the batch has the columns {given[:12]}, not {names[:12]}")
    return [by_name[name] for name in names]


def typed_labels(labels: list[str]) -> NDArray[Any]:
    """Labels are stored as text. Truth values and numbers come back as such."""
    if labels and set(labels) <= {"False", "True"}:
        return np.array([label == "True" for label in labels])
    for kind in (int, float):
        try:
            numbers = [kind(label) for label in labels]
        except ValueError:
            continue
        if all(label in (str(x), f"{x:.0f}") for x, label in zip(numbers, labels, strict=True)):
            return np.array(numbers)
    return np.array(labels)


def as_texts(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else [str(item) for item in given]


def as_array(data: Any) -> NDArray[Any]:
    if np.ma.is_masked(data):
        return np.asarray(data.astype(float).filled(np.nan))
    try:
        return np.asarray(data)
    except ValueError:
        raise _core.InputError("the rows are of different lengths. Complete each row") from None


def readable(array: NDArray[Any]) -> NDArray[Any] | None:
    """The array, with no copy if the core can read it in place; None if it holds no numbers."""
    if array.dtype.kind not in "biuf" or array.itemsize > 8:
        return None
    dtype = np.float32 if array.dtype == np.float16 else array.dtype.newbyteorder("=")
    array = array.astype(dtype, copy=False)
    in_place = array.flags.aligned and all(step % array.itemsize == 0 for step in array.strides)
    return array if in_place else array.copy()


def _cell_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, np.floating):
        return repr(float(cell))
    return "" if cell is None else str(cell)


def as_column(name: str, values: Any) -> Column:
    array = as_array(values)
    if array.ndim != 1:
        raise _core.InputError(f"the column {name!r} must hold one value for each example")
    numbers = readable(array)
    return [_cell_text(cell) for cell in array] if numbers is None else numbers


def as_rows(data: Any) -> NDArray[Any]:
    """An array or a list as a matrix, one row an example."""
    array = as_array(data)
    if array.ndim not in {1, 2}:
        raise _core.InputError(
            f"expected a table with one row for each example, not a {type(data).__name__} "
            f"of {array.ndim} dimensions"
        )
    return array[:, None] if array.ndim == 1 else array


def as_numbers(data: Any) -> NDArray[Any] | None:
    """The same if the core can read it as numbers, which a contiguous array needs no copy for."""
    return readable(as_rows(data))


def as_frame(data: Any, names: Sequence[str] | None = None) -> _core.Frame:
    """Any table or array, for the core to read as it would a file. ``names`` replace its own."""
    columns = named_columns(data)
    if columns is None:
        rows = as_rows(data)
        columns = list(zip(default_names(rows.shape[1]), rows.T, strict=True))
    return _core.Frame(
        [name for name, _ in columns] if names is None else [str(name) for name in names],
        [as_column(name, values) for name, values in columns],
    )
