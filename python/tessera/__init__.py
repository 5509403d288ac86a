"""Exact k-means and image filters on CPUs and GPUs."""

from typing import TYPE_CHECKING

from ._check import CheckReport, CheckResult, check
from ._clustering import (
    Model,
    Progress,
    Scores,
    all_distances,
    kmeans,
    kmeans_batched,
    load,
    partial_fit,
    predict,
)
from ._core import gpus
from ._core import version as __version__
from ._filters import convolve, gaussian_filter, maximum_filter, mean_filter, median_filter, minimum_filter
from ._inputs import Files, Part

__all__ = [
    "CheckReport",
    "CheckResult",
    "Files",
    "KMeans",
    "Model",
    "Part",
    "Progress",
    "Scores",
    "__version__",
    "all_distances",
    "check",
    "convolve",
    "gaussian_filter",
    "gpus",
    "kmeans",
    "kmeans_batched",
    "load",
    "maximum_filter",
    "mean_filter",
    "median_filter",
    "minimum_filter",
    "partial_fit",
    "predict",
]

if TYPE_CHECKING:
    from ._estimator import KMeans
else:

    def __getattr__(name: str) -> type:
        # Importing scikit-learn takes a second, and only KMeans needs it.
        if name != "KMeans":
            raise AttributeError(f"module 'tessera' has no attribute {name!r}")
        from ._estimator import KMeans

        globals()[name] = KMeans
        return KMeans

    def __dir__() -> list[str]:
        return __all__
