"""k-means: each element type, metric, seeding and method."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import faiss
import numpy as np
from datasets import Rows
from sklearn import cluster, metrics, preprocessing

import tessera
from feature_sets import Feature

ITERATIONS = 10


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
        command = f"predict c.npy x.npy -o y.npy --metric {metric}"
        yield Feature(f"predict, {metric}", x, ours, name, peer, command, f"predict {metric}")
    distances = partial(tessera.all_distances, model=centers)
    yield Feature("all distances", x, distances, "scikit-learn", model.transform, library="distances")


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


def features(x: Rows, k: int) -> Iterator[Feature]:
    centers = x[:k].copy()
    np.save("c.npy", centers)
    yield from loop_features(x, centers)
    yield from labelling_features(x, centers)
    yield from method_features(x, k)
