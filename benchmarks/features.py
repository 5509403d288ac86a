#!/usr/bin/env python3
"""Times each feature through Python and the command line beside its peer, on a small and a large input."""

import os

# Set, these pin OpenBLAS to a slower kernel. They must go before NumPy loads.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

import argparse
import re
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import datasets
import faiss
import numpy as np
from datasets import Rows
from skimage.filters import rank
from skimage.morphology import disk
from sklearn import cluster, metrics, preprocessing

import tessera

ITERATIONS = 10


class Feature(NamedTuple):
    name: str
    data: Rows
    ours: Callable[[Rows], object]
    peer_name: str
    peer: Callable[[Rows], object]
    command: str = ""  # on x.npy, and the centers in c.npy


def lloyd(centers: Rows, x: Rows, **fit: Any) -> object:
    return cluster.KMeans(len(centers), init=centers, n_init=1, max_iter=ITERATIONS, tol=0).fit(x, **fit)


def spherical(centers: Rows, x: Rows) -> object:
    options = {"spherical": True, "max_points_per_centroid": len(x), "min_points_per_centroid": 1}
    model = faiss.Kmeans(x.shape[1], len(centers), niter=ITERATIONS, **options)
    model.train(x, init_centroids=centers)
    return model.assign(x)


def tanimoto(centers: Rows, x: Rows) -> object:
    dots = x @ centers.T
    return np.argmax(dots / ((x * x).sum(1)[:, None] + (centers * centers).sum(1) - dots), axis=1)


def scored_range(ks: range, x: Rows) -> object:
    fits = (cluster.KMeans(k, random_state=0).fit(x).labels_ for k in ks)
    return [
        (metrics.silhouette_score(x, labels, sample_size=6000), metrics.davies_bouldin_score(x, labels))
        for labels in fits
    ]


def in_pieces(estimator: Callable[[], Any], x: Rows) -> object:
    model = estimator()
    return [model.partial_fit(piece) for piece in np.array_split(x, max(len(x) // 5000, 4))]


def loop_features(x: Rows, centers: Rows) -> Iterator[Feature]:
    fit = partial(tessera.kmeans, init=centers, max_iter=ITERATIONS, tol=0)
    command = f"kmeans x.npy --init c.npy --max-iter {ITERATIONS} --tol 0 -o out"
    peer = partial(lloyd, centers)
    for dtype in "float64", "float32", "float16", "uint8", "int8":
        yield Feature(f"Lloyd, {dtype}", x.astype(dtype), fit, "scikit-learn", peer, command)
    weights = np.random.default_rng(2).uniform(size=len(x))
    yield Feature(
        "Lloyd, weights",
        x,
        partial(fit, weights=weights),
        "scikit-learn",
        partial(peer, sample_weight=weights),
    )
    yield Feature(
        "Lloyd, cosine",
        x,
        partial(fit, metric="cosine"),
        "FAISS",
        partial(spherical, centers),
        f"{command} --metric cosine",
    )

    def standardized(rows: Rows) -> object:
        scaler = preprocessing.StandardScaler()
        scaled = scaler.fit_transform(rows)
        return lloyd(scaler.transform(centers), scaled)

    yield Feature(
        "Lloyd, standardized",
        x,
        partial(fit, standardize=True),
        "scikit-learn",
        standardized,
        f"{command} --standardize",
    )


def labelling_features(x: Rows, centers: Rows) -> Iterator[Feature]:
    model: Any = lloyd(centers, centers)
    nearest = partial(metrics.pairwise_distances_argmin, Y=centers)
    peers: dict[str, Callable[[Rows], object]] = {
        "euclidean": model.predict,
        "cosine": partial(nearest, metric="cosine"),
        "mahout-cosine": partial(nearest, metric="cosine"),
        "manhattan": partial(nearest, metric="manhattan"),
        "chebyshev": partial(nearest, metric="chebyshev"),
        "minkowski": partial(nearest, metric="minkowski", metric_kwargs={"p": 3}),
        "tanimoto": partial(tanimoto, centers),
    }
    for metric, peer in peers.items():
        ours = partial(tessera.predict, model=centers, metric=metric)
        name = "NumPy" if metric == "tanimoto" else "scikit-learn"
        yield Feature(
            f"predict, {metric}", x, ours, name, peer, f"predict c.npy x.npy -o y.npy --metric {metric}"
        )
    yield Feature(
        "all distances", x, partial(tessera.all_distances, model=centers), "scikit-learn", model.transform
    )


def method_features(x: Rows, k: int) -> Iterator[Feature]:
    command = f"kmeans x.npy -k {k} -o out"
    seeds = partial(cluster.kmeans_plusplus, n_clusters=k, random_state=0)
    for init, flag in ("k-means++", "greedy"), ("k-means||", "parallel"):
        ours = partial(tessera.kmeans, k=k, init=init, refine=False, max_iter=0)
        yield Feature(
            f"seeding, {flag}",
            x,
            ours,
            "scikit-learn",
            seeds,
            f"{command} --init {flag} --no-refine --max-iter 0",
        )
    peers = {
        "lloyd": cluster.KMeans,
        "minibatch": cluster.MiniBatchKMeans,
        "bisecting": cluster.BisectingKMeans,
    }
    for method, estimator in peers.items():
        ours = partial(tessera.kmeans, k=k, method=method)
        yield Feature(
            f"whole fit, {method}",
            x,
            ours,
            "scikit-learn",
            estimator(k, random_state=0).fit,
            f"{command} --method {method}",
        )
    own, theirs = (
        partial(in_pieces, partial(kind, k, random_state=0))
        for kind in (tessera.KMeans, cluster.MiniBatchKMeans)
    )
    yield Feature("partial_fit", x, own, "scikit-learn", theirs)
    ks = range(2, 6)
    yield Feature(
        "k from 2 to 5",
        x,
        partial(tessera.kmeans, k=ks),
        "scikit-learn",
        partial(scored_range, ks),
        "kmeans x.npy -k 2:5 -o out",
    )


def filter_features(height: int, width: int) -> Iterator[Feature]:
    from sklearn.datasets import load_sample_images

    photo = np.tile(load_sample_images().images[1][:, :, 1], (height // 427 + 1, width // 640 + 1))[
        :height, :width
    ]
    for image in np.ascontiguousarray(photo), photo.astype(np.float32):
        box, weights = np.ones((7, 7), np.uint8), np.arange(15, dtype=np.float32).reshape(3, 5)
        filters: list[tuple[str, Callable[[Rows], object], Callable[[Rows], object]]] = [
            ("median --box 3", partial(tessera.median_filter, size=3), partial(cv2.medianBlur, ksize=3)),
            ("median --box 5", partial(tessera.median_filter, size=5), partial(cv2.medianBlur, ksize=5)),
            ("mean --box 7", partial(tessera.mean_filter, size=7), partial(cv2.blur, ksize=(7, 7))),
            ("min --box 7", partial(tessera.minimum_filter, size=7), partial(cv2.erode, kernel=box)),
            ("max --disk 6", partial(tessera.maximum_filter, disk=6), partial(cv2.dilate, kernel=disk(6))),
            (
                "gaussian --sigma 3",
                partial(tessera.gaussian_filter, sigma=3),
                partial(cv2.GaussianBlur, ksize=(25, 25), sigmaX=3),
            ),
        ]
        for name, ours, peer in filters:
            yield Feature(f"{name}, {image.dtype}", image, ours, "OpenCV", peer, f"filter {name} x.npy y.npy")
        convolved = partial(cv2.filter2D, ddepth=cv2.CV_32F, kernel=weights)
        yield Feature(
            f"convolve 3 x 5, {image.dtype}",
            image,
            partial(tessera.convolve, weights=weights),
            "OpenCV",
            convolved,
        )
    median = partial(rank.median, footprint=disk(9))
    yield Feature(
        "median --disk 9, uint8",
        np.ascontiguousarray(photo),
        partial(tessera.median_filter, disk=9),
        "scikit-image",
        median,
        "filter median --disk 9 x.npy y.npy",
    )


def median_ms(call: Callable[[], object]) -> float:
    """Of warm calls, but a call of seconds is timed once."""
    times: list[float] = []
    while not times or (sum(times) < 0.3 and len(times) < 200) or (len(times) < 4 and times[0] < 1):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:] or times)


def report(feature: Feature, size: str, program: Path, folder: str) -> None:
    python = median_ms(partial(feature.ours, feature.data))
    result = feature.ours(feature.data)
    library = f"{result.seconds * 1e3:.3g}" if isinstance(result, tessera.Model) else ""
    command = ""
    if feature.command:
        np.save(f"{folder}/x.npy", feature.data)
        run = partial(
            subprocess.run, [program, *feature.command.split()], cwd=folder, check=True, capture_output=True
        )
        command = f"{median_ms(run):.3g}"
    peer = median_ms(partial(feature.peer, feature.data))
    cells = [
        feature.name,
        size,
        library,
        f"{python:.3g}",
        command,
        f"{feature.peer_name} {peer:.3g}",
        f"{peer / python:.2f}",
    ]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--program", type=Path, default=Path(__file__).parent.parent / "build/release/bin/tessera"
    )
    parser.add_argument("--filter", default="", help="a regular expression for 'feature, size'")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    print("| feature | size | C++, ms | Python, ms | command line, ms | peer, ms | peer / Python |")
    print("|", " --- |" * 7)
    for size, rows, columns, k, image in (
        ("small", 1300, 11, 7, (97, 131)),
        ("large", 170_000, 43, 90, (2100, 3300)),
    ):
        x = np.floor(datasets.make("patches", rows, columns, "float32", seed=9) * 126) + 1
        centers = x[:k].copy()
        with tempfile.TemporaryDirectory() as folder:
            np.save(f"{folder}/c.npy", centers)
            for feature in (
                *loop_features(x, centers),
                *labelling_features(x, centers),
                *method_features(x, k),
                *filter_features(*image),
            ):
                if re.search(options.filter, f"{feature.name}, {size}"):
                    report(feature, size, options.program.resolve(), folder)


if __name__ == "__main__":
    main()
