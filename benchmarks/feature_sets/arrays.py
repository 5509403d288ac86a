"""Arrays: each filter, reduction and view copy."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from datasets import Rows
from skimage.filters import rank
from skimage.morphology import disk
from sklearn.datasets import load_sample_images

import tessera
from feature_sets import Call, Feature


def filters(image: Rows) -> Iterator[Feature]:
    box, weights = np.ones((7, 7), np.uint8), np.arange(15, dtype=np.float32).reshape(3, 5)
    blur = partial(cv2.GaussianBlur, ksize=(25, 25), sigmaX=3)
    calls: list[tuple[str, Call, Call]] = [
        ("median --box 3", partial(tessera.median_filter, size=3), partial(cv2.medianBlur, ksize=3)),
        ("median --box 5", partial(tessera.median_filter, size=5), partial(cv2.medianBlur, ksize=5)),
        ("mean --box 7", partial(tessera.mean_filter, size=7), partial(cv2.blur, ksize=(7, 7))),
        ("min --box 7", partial(tessera.minimum_filter, size=7), partial(cv2.erode, kernel=box)),
        ("max --disk 6", partial(tessera.maximum_filter, disk=6), partial(cv2.dilate, kernel=disk(6))),
        ("gaussian --sigma 3", partial(tessera.gaussian_filter, sigma=3), blur),
    ]
    if image.dtype == np.uint8:
        calls.append(
            ("median --box 21", partial(tessera.median_filter, size=21), partial(cv2.medianBlur, ksize=21))
        )
    for name, ours, peer in calls:
        yield Feature(
            f"{name}, {image.dtype}", image, ours, "OpenCV", peer, f"filter {name} x.npy y.npy", name
        )
    convolved = partial(cv2.filter2D, ddepth=cv2.CV_32F, kernel=weights)
    ours = partial(tessera.convolve, weights=weights)
    yield Feature(f"convolve 3 x 5, {image.dtype}", image, ours, "OpenCV", convolved, library="convolve")
    if image.dtype == np.uint8:
        name, ours = "median --disk 9", partial(tessera.median_filter, disk=9)
        peer = partial(rank.median, footprint=disk(9))
        yield Feature(f"{name}, uint8", image, ours, "scikit-image", peer, f"filter {name} x.npy y.npy", name)


def reductions(values: Rows) -> Iterator[Feature]:
    for name in "sum", "mean", "var", "std", "min", "max":
        for axis in None, 0, 1:
            where = "all" if axis is None else axis
            peer = partial(getattr(np, name), axis=axis)
            title = f"{name}, axis {where}, {values.dtype}"
            yield Feature(title, values, None, "NumPy", peer, library=f"reduce {name} {where}")


def view_copies(values: Rows) -> Iterator[Feature]:
    planes = (values.shape[0] // 3, 3, values.shape[1])
    peers: dict[str, Call] = {
        "transpose": lambda x: x.T.copy(),
        "interleave": lambda x: x.reshape(planes).transpose(0, 2, 1).copy(),
        "crop": lambda x: x[1:-1, 1:-1].copy(),
        "step": lambda x: x[::2, ::3].copy(),
        "reverse": lambda x: x[::-1, ::-1].copy(),
        "pick": lambda x: x[np.arange(len(x)) * 7 % len(x)],
        "concatenate": lambda x: np.concatenate([x, x], axis=1),
        "astype": lambda x: x.astype(np.float64),
        "clip": lambda x: x.clip(50, 200),
    }
    for name, peer in peers.items():
        command = "transpose x.npy y.npy --axes 1,0" if name == "transpose" else ""
        yield Feature(f"{name}, {values.dtype}", values, None, "NumPy", peer, command, f"copy {name}")


def features(height: int, width: int) -> Iterator[Feature]:
    photo = np.tile(load_sample_images().images[1][:, :, 1], (height // 427 + 1, width // 640 + 1))
    for dtype in np.uint8, np.float32:
        image = np.ascontiguousarray(photo[:height, :width], dtype)
        yield from filters(image)
        yield from reductions(image)
        yield from view_copies(image)
