"""Other libraries' k-means. Each takes rows and starting centers, and returns a call to time.

The call runs at most ITERATIONS iterations and returns how many it ran.
Making it raises ImportError if the library is not installed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from datasets import Rows

ITERATIONS = 20

Call = Callable[[], float]
Peer = Callable[[Rows, Rows], Call]


def floats(values: Rows) -> Rows:
    return values if values.dtype == np.float64 else values.astype(np.float32, copy=False)


def estimator(kmeans: Any, points: Rows, centers: Rows, algorithm: str) -> Call:
    x, start = floats(points), floats(centers)
    options = {"init": start, "n_init": 1, "max_iter": ITERATIONS, "tol": 0.0, "algorithm": algorithm}
    return lambda: int(kmeans(len(start), **options).fit(x).n_iter_)


def scikit_learn(points: Rows, centers: Rows) -> Call:
    from sklearn.cluster import KMeans

    return estimator(KMeans, points, centers, "lloyd")


def elkan(points: Rows, centers: Rows) -> Call:
    from sklearn.cluster import KMeans

    return estimator(KMeans, points, centers, "elkan")


def intelex(points: Rows, centers: Rows) -> Call:
    from sklearnex.cluster import KMeans

    return estimator(KMeans, points, centers, "lloyd")


def faiss_cpu(points: Rows, centers: Rows, gpus: int = 0) -> Call:
    import faiss

    if faiss.get_num_gpus() < gpus:
        raise ImportError("this FAISS has no GPU support")
    x, start = points.astype(np.float32, copy=False), centers.astype(np.float32)
    options = {"niter": ITERATIONS, "max_points_per_centroid": len(x), "min_points_per_centroid": 1}

    def call() -> int:
        model = faiss.Kmeans(x.shape[1], len(start), gpu=gpus or False, **options)
        model.train(x, init_centroids=start)
        return len(model.obj)

    return call


def super_kmeans(points: Rows, centers: Rows) -> Call:
    """It takes no starting centers, and its pruning can miss the nearest center."""
    import superkmeans

    x = points.astype(np.float32, copy=False)
    options = {"sampling_fraction": 1.0, "max_points_per_cluster": len(x), "early_termination": False}

    def call() -> int:
        superkmeans.SuperKMeans(
            len(centers), x.shape[1], hierarchical=False, iters=ITERATIONS, **options
        ).train(x)
        return ITERATIONS

    return call


def synchronised(run: Callable[[], object]) -> Call:
    import torch

    def call() -> int:
        run()
        torch.cuda.synchronize()
        return ITERATIONS

    return call


def flash_kmeans(points: Rows, centers: Rows) -> Call:
    import torch
    from flash_kmeans.kmeans_triton_impl import batch_kmeans_Euclid

    x, start = (torch.from_numpy(values).cuda()[None] for values in (points, centers))
    if x.dtype == torch.float64:
        x, start = x.float(), start.float()
    return synchronised(
        lambda: batch_kmeans_Euclid(
            x, len(centers), max_iters=ITERATIONS, tol=-1.0, init_centroids=start.clone()
        )
    )


def flash_kmeans_from_host(points: Rows, centers: Rows) -> Call:
    import torch
    from flash_kmeans.kmeans_large import kmeans_largeN

    x, start = torch.from_numpy(points).pin_memory(), torch.from_numpy(centers).cuda()
    options = {"max_iters": ITERATIONS, "tol": -1.0, "device": "cuda:0"}
    return synchronised(lambda: kmeans_largeN(x, len(centers), init_centroids=start.clone(), **options))


def cuml(points: Rows, centers: Rows) -> Call:
    import cupy
    from cuml.cluster import KMeans

    x, start = cupy.asarray(floats(points)), cupy.asarray(floats(centers))
    return lambda: int(
        KMeans(n_clusters=len(centers), init=start, n_init=1, max_iter=ITERATIONS, tol=1e-30).fit(x).n_iter_
    )


def faiss_gpu(points: Rows, centers: Rows) -> Call:
    return faiss_cpu(points, centers, gpus=1)


def in_a_loop(peer: Peer, points: Rows, centers: Rows, slices: int) -> Call:
    """A problem for each slice of the columns. Making dense copies of the slices is not timed."""
    calls = [
        peer(np.ascontiguousarray(rows), np.ascontiguousarray(start))
        for rows, start in zip(np.hsplit(points, slices), np.hsplit(centers, slices), strict=True)
    ]
    return lambda: sum(call() for call in calls) / slices


def peers_for(device: str, mode: str, pairs: int) -> dict[str, Peer]:
    """The peers that can run a shape with this many rows times centers."""
    if device != "cpu":
        flash = flash_kmeans_from_host if mode == "from_host" else flash_kmeans
        return {"flash-kmeans": flash, "cuML": cuml, "FAISS": faiss_gpu}
    peers: dict[str, Peer] = {
        "SuperKMeans": super_kmeans,
        "scikit-learn": scikit_learn,
        "intelex": intelex,
        "FAISS": faiss_cpu,
    }
    if pairs <= 1 << 27:  # Elkan keeps a bound for each pair
        peers["Elkan"] = elkan
    return peers
