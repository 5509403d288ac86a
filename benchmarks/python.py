#!/usr/bin/env python3
"""What the Python module adds to the library's time, and its small calls beside scikit-learn's."""

import fair_blas  # noqa: F401

# isort: split
import argparse
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import figures
import numpy as np
from sklearn import cluster

import tessera

RANDOM = np.random.default_rng(0)


def median_ms(call: Callable[[], object], repeats: int) -> float:
    call()
    return 1e3 * statistics.median(timeit.repeat(call, number=1, repeat=repeats))


def added_share(points: Any, k: int) -> float:
    """The time of `fit` beyond that which the library measures for itself."""
    estimator = tessera.KMeans(k, init=np.array(points[:k]), max_iter=20, tol=0, device="cpu")
    start = time.perf_counter()
    estimator.fit(points)
    return float((time.perf_counter() - start) / estimator.model_.seconds - 1)


def large_fits(setup: str | None) -> None:
    for rows, columns, k, order in (
        (4_000_000, 2, 10, "C"),
        (500_000, 128, 256, "C"),
        (500_000, 128, 256, "F"),
    ):
        points = RANDOM.standard_normal((rows, columns), dtype=np.float32)
        laid_out = np.asfortranarray(points) if order == "F" else points
        share = statistics.median(added_share(laid_out, k) for _ in range(5))
        case = f"{rows} x {columns}, k={k}, order {order}"
        print(f"fit, {case}: Python adds {share:.2%}")
        figures.record(setup, "python_overhead", case, {"added": f"{share:.1%}"})


def small_calls(setup: str | None) -> None:
    noise = RANDOM.normal(size=(1000, 8))
    blobs = noise + 5 * RANDOM.normal(size=(8, 8))[RANDOM.integers(0, 8, 1000)]
    estimators = {
        "tessera": tessera.KMeans(8, random_state=0, device="cpu"),
        "scikit-learn": cluster.KMeans(8, random_state=0),
    }
    times: dict[str, dict[str, float]] = {}
    for name, estimator in estimators.items():
        for kind, points in ("blobs", blobs), ("noise", noise):
            milliseconds = median_ms(partial(estimator.fit, points), 200)
            print(f"fit, 1000 x 8 {kind}, {name}: {milliseconds:.3f} ms, inertia {estimator.inertia_:.0f}")
            times.setdefault(f"fit, 1000 x 8 {kind}", {})[f"{name}, ms"] = milliseconds
        milliseconds = median_ms(partial(estimator.predict, noise[:1]), 2000)
        print(f"predict, one row, {name}: {milliseconds:.4f} ms")
        times.setdefault("predict, one row", {})[f"{name}, ms"] = milliseconds
    for call, fields in times.items():
        figures.record(setup, "python_calls", call, fields)


def imports() -> None:
    for code in "import numpy", "import tessera", "from tessera import KMeans", "import sklearn.cluster":
        start = partial(subprocess.run, [sys.executable, "-c", code], check=True)
        print(f"{code}: {median_ms(start, 3):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    figures.add_record_option(parser)
    setup = parser.parse_args().record
    small_calls(setup)
    large_fits(setup)
    imports()


if __name__ == "__main__":
    main()
