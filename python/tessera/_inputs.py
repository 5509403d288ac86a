"""Turns what users have into what the library reads."""

import os
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np

from . import _core
from ._names import Columns, is_numbered, matched
from ._values import as_tensor, refuse_sparse_rounding

_POINT_TYPES = {"?": "uint8", "B": "uint8", "b": "int8", "H": "float32", "h": "float32", "f": "float32"}


class Execution(TypedDict, total=False):
    """How a call runs. None of this changes a result."""

    device: str  # "auto", "cpu", "cuda" for all GPUs, or GPUs such as "cuda:0,1"
    threads: int  # 0 is OpenMP's default
    memory: int  # the most bytes to take; 0 is most of what is free


EXECUTION: dict[str, Any] = {"device": "auto", "threads": 0, "memory": 0}


def with_defaults(defaults: dict[str, Any], given: Any) -> dict[str, Any]:
    for name in given.keys() - defaults.keys():
        raise TypeError(f"there is no option {name!r}; there are {', '.join(defaults)}")
    return {**defaults, **{name: _plain(value) for name, value in given.items()}}


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


class Part(NamedTuple):
    """One file of an input. Its rows follow those of the parts before it."""

    path: str
    rows: int


def as_parts(parts: Sequence[tuple[os.PathLike[str], int]]) -> tuple[Part, ...]:
    return tuple(Part(str(path), count) for path, count in parts)


class Files:
    """The rows of files or folders, joined in order and streamed. A bare path stands for `Files(path)`.

    `columns` has names, numbers from 0, or ranges such as "2-5"; by default, all columns of numbers but
    row ids. The other options are for text, and are inferred by default.
    """

    def __init__(
        self,
        *paths: str | os.PathLike[str],
        columns: Sequence[str | int] = (),
        header: bool | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        skip_lines: int = 0,
    ) -> None:
        self.paths = paths
        self.columns = [columns] if isinstance(columns, str) else [str(column) for column in columns]
        self.header = header
        self.delimiter = delimiter
        self.decimal = decimal
        self.skip_lines = skip_lines

    def parts(self) -> tuple[Part, ...]:
        """Opens the files, and lists them in the order in which their rows are joined."""
        return as_parts(_open(self, None, EXECUTION).parts)


def is_files(data: object) -> bool:
    return isinstance(data, str | os.PathLike | Files)


def is_sparse(data: object) -> bool:
    return hasattr(data, "tocsr")


def as_rows(
    data: Any, options: dict[str, Any], weights: Any = None, like: Columns | None = None
) -> _core.Rows:
    """`like` is the choice of columns that an earlier file or frame gave."""
    if is_files(data):
        if like and is_numbered(like) and len(like.used) == like.total:
            like = Columns(0, [], [], dtype=like.dtype)
        rows = _open(data if isinstance(data, Files) else Files(data), like, options)
    elif is_sparse(data):
        rows = _densified(data.tocsr())
    else:
        rows = _core.Rows(as_tensor(matched(data, like)), options)
    if weights is not None:
        same_for_all = isinstance(weights, int | float | np.number)
        rows.weigh(np.full(rows.shape[0], weights, np.float64) if same_for_all else as_tensor(weights))
    return rows


def _open(files: Files, like: Columns | None, options: dict[str, Any]) -> _core.Rows:
    if not files.paths:
        raise ValueError("Files needs at least one path")
    rows = _core.Rows.open(files.paths, vars(files), like, options)
    for note in rows.notes:
        warnings.warn(note, stacklevel=4)
    return rows


def _densified(matrix: Any) -> _core.Rows:
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise ValueError(f"the sparse array is {matrix.shape} {matrix.dtype}, but must be a real matrix")
    refuse_sparse_rounding(matrix)
    name = _POINT_TYPES.get(matrix.dtype.char, "float64")

    def piece(first: int, count: int) -> Any:
        return matrix[first : first + count].astype(name, copy=False).toarray(order="C")

    return _core.Rows(piece, name, *matrix.shape)
