"""Neighbourhood filters, with SciPy's names for the borders."""

import sys
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._inputs import EXECUTION, Execution, with_defaults
from ._values import as_tensor, is_foreign

if TYPE_CHECKING:
    from typing_extensions import Unpack


class FilterOptions(Execution, total=False):
    mode: str  # "reflect", "mirror", "nearest", "wrap", "constant" or "crop"
    cval: float  # what "constant" puts outside
    axes: Sequence[int]  # the rows' and the columns' axis, or a single axis; by default the last two


_OPTIONS: dict[str, Any] = {"mode": "reflect", "cval": 0, "axes": (), **EXECUTION}
_DEFAULTS = _core.FilterSettings(_OPTIONS)
_Size = int | tuple[int, int] | None


def _settings(given: FilterOptions, rank: int) -> _core.FilterSettings:
    options = with_defaults(_OPTIONS, given)
    options["axes"] = [axis + rank if -rank <= axis < 0 else axis for axis in options["axes"]]
    return _core.FilterSettings(options)


def _apply(step: Callable[..., Any], image: Any, given: FilterOptions, *own: Any) -> Any:
    """Returns an array of the image's own library, on the image's device."""
    tensor = as_tensor(image)
    foreign = is_foreign(image)
    rank = (image if foreign else tensor).ndim
    result = step(tensor, _settings(given, rank) if given else _DEFAULTS, *own)
    if rank > 2 and not len(given.get("axes", ())):
        message = (
            f"the array has {rank} axes, and only the last were filtered, where SciPy filters along all; "
            "axes=(-2, -1) says so for a stack of planes, and axes=(-3, -2) is for colours in the last axis"
        )
        warnings.warn(message, stacklevel=3)
    if not foreign:
        return np.asarray(result)
    if hasattr(image, "__array_namespace__"):
        return image.__array_namespace__().from_dlpack(result)
    for kind in type(image).__mro__:
        if library := getattr(sys.modules.get(kind.__module__.partition(".")[0]), "from_dlpack", None):
            return library(result)
    return result


def median_filter(
    image: Any, size: _Size = None, *, disk: int | None = None, **options: "Unpack[FilterOptions]"
) -> Any:
    """Element N / 2 of the N sorted values in a box of `size`, or in a disk of radius `disk`."""
    return _apply(_core.median_filter, image, options, size, disk)


def mean_filter(
    image: Any, size: _Size = None, *, disk: int | None = None, **options: "Unpack[FilterOptions]"
) -> Any:
    """The window's mean. Integers are rounded to the nearest, ties to even."""
    return _apply(_core.mean_filter, image, options, size, disk)


def minimum_filter(
    image: Any, size: _Size = None, *, disk: int | None = None, **options: "Unpack[FilterOptions]"
) -> Any:
    """The window's least value, skipping NaN unless there is nothing else."""
    return _apply(_core.minimum_filter, image, options, size, disk)


def maximum_filter(
    image: Any, size: _Size = None, *, disk: int | None = None, **options: "Unpack[FilterOptions]"
) -> Any:
    """The window's greatest value, skipping NaN unless there is nothing else."""
    return _apply(_core.maximum_filter, image, options, size, disk)


def gaussian_filter(image: Any, sigma: float, **options: "Unpack[FilterOptions]") -> Any:
    """A blur whose weights end at 4 sigma."""
    return _apply(_core.gaussian_filter, image, options, sigma)


def convolve(image: Any, weights: Any, **options: "Unpack[FilterOptions]") -> Any:
    """As SciPy's, with 1-D or 2-D weights. Float32 and elements of up to 16 bits give float32."""
    return _apply(_core.convolve, image, options, as_tensor(weights))
