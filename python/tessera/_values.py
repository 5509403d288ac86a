"""Turns an array, a frame or lists into numbers, and refuses what would be lost on the way."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._names import labels_of, take

_DLPACK_GPU = (2, 13)  # device and managed memory of CUDA
_DEFAULT_STREAM = 1  # DLPack's name for the stream on which the library works


def is_foreign(data: object) -> bool:
    """Whether it is an array of PyTorch, CuPy or their like."""
    return not isinstance(data, np.ndarray) and hasattr(data, "__dlpack__")


def as_tensor(data: Any) -> Any:
    """A NumPy array or a DLPack capsule. It shares the elements if they are native numbers."""
    if is_foreign(data):
        kind, ordinal = data.__dlpack_device__()
        if kind not in _DLPACK_GPU:
            return _capsule(data)
        # PyTorch exports only from the current GPU, and CuPy orders that one's stream.
        return _core.call_on_gpu(ordinal, lambda: _capsule(data, stream=_DEFAULT_STREAM))
    array = data if type(data) is np.ndarray else np.asarray(unmasked(data))
    if array.dtype.kind == "O" or array.dtype.char == "g":
        array = _as_floats(array, data)
    if array.dtype.kind not in "fiub":
        raise ValueError(f"the elements are {array.dtype}, but must be real numbers")
    refuse_rounding(data, array)
    if not (array.dtype.isnative and array.flags.aligned):
        array = array.astype(array.dtype.newbyteorder("="))
    return array


def unmasked(data: Any) -> Any:
    """`data`, unless it is, holds or reads as a masked array with masked values."""
    if isinstance(data, list | tuple):
        if any(hasattr(row, "filled") for row in data):
            unmasked(np.ma.array(data))
        return data
    if labels_of(data) is not None or not hasattr(data, "__array__"):
        return data
    array = np.asanyarray(data)  # a netCDF variable gives a masked array
    if hasattr(array, "filled") and np.ma.is_masked(array):
        first = np.unravel_index(np.ma.getmaskarray(array).argmax(), array.shape)
        text = (
            f"the array has masked values, the first at {_place(first, data)}; fill them or drop their rows"
        )
        raise _refusal("missing_value", first, text)
    return array


def refuse_rounding(data: Any, array: NDArray[Any]) -> None:
    """Refuses whole numbers of `data` that lost digits when NumPy made `array` of them."""
    if (isinstance(data, np.ndarray) and data.dtype.kind != "O") or array.dtype != np.float64:
        return
    if array.size == 0 or (array.min() > -(2**53) and array.max() < 2**53):
        return
    large = np.isfinite(array) & (np.abs(array) >= 2**53)
    if labels_of(data) is None:
        cells = np.asarray(data, dtype=object)
    else:
        cells = np.zeros(array.shape, object)
        for column in np.flatnonzero(large.any(axis=0)).tolist():
            cells[:, [column]] = np.asarray(take(data, [column]))
    for index in map(tuple, np.argwhere(large)):
        _refuse_if_rounded(cells[index], index, data)


def refuse_sparse_rounding(matrix: Any) -> None:
    """The same for a CSR matrix, whose integers become float64."""
    if matrix.dtype.kind not in "iu" or matrix.dtype.itemsize < 8:
        return
    for at in np.flatnonzero(np.abs(matrix.data.astype(np.float64)) >= 2**53):
        row = np.searchsorted(matrix.indptr, at, side="right") - 1
        _refuse_if_rounded(matrix.data[at], (row, matrix.indices[at]), matrix)


def _refuse_if_rounded(cell: Any, index: tuple[Any, ...], data: Any) -> None:
    if isinstance(cell, Integral) and int(cell) != int(float(cell)):
        advice = "subtract an offset, or convert to floats"
        raise _refusal("out_of_range", index, f"{_place(index, data)}: float64 cannot hold {cell}; {advice}")


def _capsule(data: Any, **how: int) -> Any:
    """Only DLPack 1 can export a read-only array, and older libraries do not know it."""
    try:
        return data.__dlpack__(max_version=(1, 0), **how)
    except TypeError:
        return data.__dlpack__(**how)


def _as_floats(array: NDArray[Any], data: Any) -> NDArray[np.float64]:
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        for index, cell in np.ndenumerate(array):
            try:
                np.float64(cell).item()
            except (TypeError, ValueError, OverflowError):
                raise _refusal(
                    "other", index, f"{_place(index, data)}: {cell!r:.48} is not a number"
                ) from None
        raise


def _refusal(code: str, index: tuple[Any, ...], text: str) -> ValueError:
    """An error with the attributes that the library's own have."""
    row, column = (*map(int, index), None, None)[:2]
    refusal = ValueError(text)
    vars(refusal).update(code=code, argument=None, row=row, column=column, file=None)
    return refusal


def _place(index: tuple[Any, ...], data: Any) -> str:
    if len(index) != 2:
        return f"index {', '.join(map(str, index))}"
    labels = labels_of(data)
    return f"row {index[0]}, column {index[1]}" + (f" ({labels[index[1]]!r})" if labels else "")
