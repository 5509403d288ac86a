#!/usr/bin/env python3
"""Compares the clusters that tessera finds, and how soon, with its peers'. Needs tessera's Python module."""

import fair_blas  # noqa: F401

# isort: split
import argparse
import csv
import os
import re
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import datasets
import figures
import numpy as np
from datasets import Rows
from sklearn.cluster import KMeans, MiniBatchKMeans

import tessera

Fit = Callable[[int], Rows]  # from a seed to centers


class Run(NamedTuple):
    seconds: float
    error: float


def error_of(points: Rows, centers: Rows) -> float:
    return float(tessera.predict(points, centers, distances=True)[1].sum())


def runs_of(fit: Fit, points: Rows, seeds: int, patience: float = np.inf) -> list[Run]:
    """One run a seed, but no more once they have taken `patience` seconds."""
    runs: list[Run] = []
    while len(runs) < seeds and sum(run.seconds for run in runs) < patience:
        start = time.perf_counter()
        centers = fit(len(runs))
        runs.append(Run(time.perf_counter() - start, error_of(points, centers)))
    return runs


def typical(runs: list[Run]) -> Run:
    return Run(statistics.median(run.seconds for run in runs), statistics.median(run.error for run in runs))


def ours(points: Rows, k: int, **options: Any) -> Fit:
    return lambda seed: tessera.kmeans(points, k, seed=seed, **options).centers


def scikit_learn(estimator: Any, points: Rows, k: int) -> Fit:
    return lambda seed: estimator(k, random_state=seed).fit(points).cluster_centers_


def faiss_default(points: Rows, k: int) -> Fit:
    import faiss

    def fit(seed: int) -> Rows:
        model = faiss.Kmeans(points.shape[1], k, seed=seed, min_points_per_centroid=1)
        model.train(points)
        model.assign(points)  # as every other fit labels the rows
        centers: Rows = model.centroids
        return centers

    return fit


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


class Problem(NamedTuple):
    name: str
    points: Rows
    k: int
    best: float


def published_sets() -> Iterator[Problem]:
    folder = Path(os.environ["TESSERA_TEST_DATA"]) / "clustering"
    for entry in csv.DictReader((folder / "BEST_SSE.tsv").read_text().splitlines(), delimiter="\t"):
        name = entry["name"]
        (path,) = folder.glob(f"{name}.*")
        points = (
            np.loadtxt(path) if path.suffix == ".txt" else np.fromfile(path, "f4").reshape(-1, 129)[:, 1:]
        )
        yield Problem(name, np.ascontiguousarray(points), int(entry["k"]), float(entry["best_sse"]))


def generated_sets(seed: int) -> Iterator[Problem]:
    """Gaussian blobs. A gap is the distance between the two closest, in standard deviations."""
    rng = np.random.default_rng(seed)
    shapes = [
        (3, 40, 6, 1),
        (3, 25, 3, 10),
        (8, 60, 5, 30),
        (16, 12, 2.5, 4),
        (50, 80, 8, 10),
        (200, 30, 6, 50),
    ]
    for columns, k, gap, size_ratio in shapes:
        middles = rng.uniform(size=(k, columns))
        middles *= gap / np.linalg.norm(middles[:, None] - middles, axis=2)[np.triu_indices(k, 1)].min()
        sizes = (np.geomspace(1, size_ratio, k) * 200 / np.sqrt(size_ratio)).astype(int)
        points = np.repeat(middles, sizes, axis=0) + rng.standard_normal((sizes.sum(), columns))
        from_truth = KMeans(k, init=middles, tol=0).fit(points).inertia_
        yield Problem(f"{len(points)} x {columns}, gap {gap}, sizes 1:{size_ratio}", points, k, from_truth)


def hit_rates(options: argparse.Namespace) -> None:
    heading("set", "k", "tessera within 0.1%", "ms", "scikit-learn within 0.1%", "ms")
    for name, points, k, known in (*published_sets(), *generated_sets(options.seed)):
        if not re.search(options.filter, name):
            continue
        both = [
            runs_of(fit, points, options.seeds) for fit in (ours(points, k), scikit_learn(KMeans, points, k))
        ]
        best = min(known, *(run.error for runs in both for run in runs))
        cells = []
        for runs in both:
            cells += [
                f"{np.mean([run.error < 1.001 * best for run in runs]):.0%}",
                f"{typical(runs).seconds * 1e3:.1f}",
            ]
        row(name, k, *cells)
        own, peer = (f"{share} ({milliseconds})" for share, milliseconds in (cells[:2], cells[2:]))
        figures.record(options.record, "hits", name, {"k": k, "tessera": own, "scikit-learn": peer})


def real_data(options: argparse.Namespace, ks: list[int]) -> Iterator[tuple[str, Rows, int]]:
    for kind, rows, columns in (("fashion", 60_000, 784), ("patches", 200_000, 108)):
        points = datasets.make(kind, rows, columns, "float32")
        yield from ((kind, points, k) for k in ks if re.search(options.filter, f"{kind} {k}"))


def best_of_ten(options: argparse.Namespace) -> None:
    titles = "tessera's median", "tessera's worst", "scikit-learn's median"
    heading("data", "k", *titles)
    for name, points, k in real_data(options, [10, 256]):
        starts = runs_of(scikit_learn(KMeans, points, k), points, 10)
        best = min(run.error for run in starts)
        runs = runs_of(ours(points, k), points, 10)
        errors = typical(runs).error, max(run.error for run in runs), typical(starts).error
        cells = {title: f"{error / best:.5f}" for title, error in zip(titles, errors, strict=True)}
        row(name, k, *cells.values())
        figures.record(options.record, "best_of_ten", f"{name}, k={k}", cells)


SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    "no refinement": {"refine": False},
    "mini-batch": {"method": "minibatch"},
    "mini-batch, 1 pass": {"method": "minibatch", "passes": 1, "refine": False},
    "mini-batch, random seeds": {"method": "minibatch", "init": "random", "refine": False},
    "random seeds": {"init": "random", "refine": False},
}


def race(options: argparse.Namespace) -> None:
    for name, points, k in real_data(options, [10, 256, 4096]):
        measure = partial(runs_of, points=points, seeds=9, patience=2)
        own = {label: typical(measure(ours(points, k, **settings))) for label, settings in SETTINGS.items()}
        peers = {
            "FAISS": faiss_default(points, k),
            "MiniBatchKMeans": scikit_learn(MiniBatchKMeans, points, k),
            "KMeans": scikit_learn(KMeans, points, k),
        }
        unit = own["default"].error
        heading(
            f"{name}, k = {k}",
            "s",
            "error / tessera's default",
            "tessera's quickest to reach it",
            "sooner by",
        )
        cells: dict[str, str | float] = {}
        for label, run in own.items():
            cells[label] = f"{run.seconds:.3g} ({run.error / unit:.4f})"
            row(f"tessera, {label}", f"{run.seconds:.3g}", f"{run.error / unit:.4f}", "", "")
        for peer, fit in peers.items():
            run = typical(measure(fit))
            seconds, label = min(
                ((mine.seconds, label) for label, mine in own.items() if mine.error <= run.error),
                default=(np.inf, "none"),
            )
            row(peer, f"{run.seconds:.3g}", f"{run.error / unit:.4f}", label, f"{run.seconds / seconds:.1f}")
            cells[peer] = f"{run.seconds:.3g} ({run.error / unit:.4f})"
            cells[f"{peer}, sooner by"] = run.seconds / seconds
        figures.record(options.record, "race", f"{name}, k={k}", cells)


def held_out(options: argparse.Namespace) -> None:
    titles = "mini-batch", "mini-batch from random seeds", "25 iterations from greedy seeds"
    heading("data", "k", *titles)
    for name, points, k in real_data(options, [1024, 4096]):
        train, test = np.split(points, [len(points) * 9 // 10])
        random = {"init": "random", "refine": False}
        lloyd, *others = (
            error_of(test, ours(train, k, **settings)(0))
            for settings in (
                {"max_iter": 25, "tol": 0, **random},
                {"method": "minibatch", "passes": 2.5},
                {"method": "minibatch", "passes": 2.5, **random},
                {"max_iter": 25, "tol": 0, "refine": False},
            )
        )
        cells = {title: f"{error / lloyd:.4f}" for title, error in zip(titles, others, strict=True)}
        row(name, k, *cells.values())
        figures.record(options.record, "held_out", f"{name}, k={k}", cells)


def main() -> None:
    tables = {"hits": hit_rates, "best-of-ten": best_of_ten, "race": race, "held-out": held_out}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument(
        "--filter", default="", help="a regular expression for the sets, such as 'fashion 256'"
    )
    parser.add_argument("--seeds", type=int, default=100, help="for each set of hits")
    parser.add_argument("--seed", type=int, default=0, help="for the generated sets")
    figures.add_record_option(parser)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    tables[options.table](options)


if __name__ == "__main__":
    main()
