import os
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Fields: TypeAlias = dict[str, Any]
_Columns: TypeAlias = tuple[int, list[bytes], list[int]]

version: str

class Rows:
    def __init__(self, source: Any, /, *details: Any) -> None: ...
    @staticmethod
    def open(
        paths: Sequence[str | os.PathLike[str]],
        columns: Sequence[str],
        header: bool | None,
        like: _Columns | None,
        options: _Fields,
    ) -> Rows: ...
    def weigh(self, weights: Any, /) -> None: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def columns(self) -> _Columns | None: ...
    @property
    def notes(self) -> list[bytes]: ...

def gpus() -> list[str]: ...
def kmeans(rows: Rows, options: _Fields, /) -> _Fields: ...
def kmeans_batched(rows: list[Rows], options: list[_Fields], /) -> list[_Fields]: ...
def partial_fit(rows: Rows, model: _Fields, options: _Fields, /) -> _Fields: ...
def predict(
    rows: Rows, model: _Fields, distances: bool, options: _Fields, /
) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
def all_distances(rows: Rows, model: _Fields, options: _Fields, /) -> NDArray[np.floating[Any]]: ...
def convolve(image: Any, weights: Any, options: _Fields, /) -> Any: ...

median_filter: Callable[[Any, _Fields], Any]
mean_filter: Callable[[Any, _Fields], Any]
minimum_filter: Callable[[Any, _Fields], Any]
maximum_filter: Callable[[Any, _Fields], Any]
gaussian_filter: Callable[[Any, _Fields], Any]
