"""The rows that the benchmarks cluster."""

import gzip
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[Any]

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")


def gaussian(rows: int, columns: int, rng: np.random.Generator, dtype: str) -> Rows:
    return rng.standard_normal((rows, columns), np.float64 if dtype == "float64" else np.float32)


def blobs(rows: int, columns: int, rng: np.random.Generator, dtype: str) -> Rows:
    middles = gaussian(100, columns, rng, dtype)
    points: Rows = gaussian(rows, columns, rng, dtype) + middles[rng.integers(100, size=rows)]
    return points


def patches(rows: int, columns: int, rng: np.random.Generator, dtype: str) -> Rows:
    """Square colour patches of scikit-learn's two photos, cut to the number of columns."""
    from sklearn.datasets import load_sample_images

    photos = np.stack(load_sample_images().images)
    side = math.ceil(math.sqrt(columns / 3))
    windows = np.lib.stride_tricks.sliding_window_view(photos, (side, side, 3), axis=(1, 2, 3))
    chosen = windows[tuple(rng.integers(size, size=rows) for size in windows.shape[:3])]
    points: Rows = chosen.reshape(rows, -1)[:, :columns] / np.float32(255)
    return points


def read(path: Path) -> Rows:
    """An NPY file, or gzipped IDX images of bytes."""
    if path.suffix == ".npy":
        rows: Rows = np.load(path)
        return rows
    data = gzip.decompress(path.read_bytes())
    return np.frombuffer(data, np.uint8, offset=16).reshape(int.from_bytes(data[4:8], "big"), -1).copy()


def fashion(rows: int, columns: int, rng: np.random.Generator, dtype: str) -> Rows:
    return read(FASHION_MNIST)[:rows, :columns]


def make(kind: str, rows: int, columns: int, dtype: str, seed: int = 0) -> Rows:
    maker = {"gaussian": gaussian, "blobs": blobs, "patches": patches, "fashion": fashion}[kind]
    points = maker(rows, columns, np.random.default_rng(seed), dtype)
    if np.dtype(dtype).kind in "iu" and points.dtype.kind == "f":
        limits = np.iinfo(dtype)
        points = limits.min + (points - points.min()) * (255 / np.ptp(points))
    return np.ascontiguousarray(points, dtype)
