#!/usr/bin/env python3
"""Times tessera beside every installed peer, on the same rows and starting centers, and prints the ratios."""

import os

# Set, these pin OpenBLAS to a slower kernel. They must go before NumPy loads.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import datasets
import numpy as np
from datasets import Rows
from peers import ITERATIONS, Call, peers_for

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Case:
    rows: int
    columns: int
    k: int
    dtype: str
    data: str
    mode: str = "lloyd"

    def __str__(self) -> str:
        prefix = "" if self.mode == "lloyd" else f"{self.mode}, "
        return f"{prefix}{self.rows} x {self.columns} {self.dtype}, k={self.k}, {self.data}"


def target_cases(device: str) -> Iterator[Case]:
    for shape in json.loads((HERE / "shapes.json").read_text())["cpu" if device == "cpu" else "cuda"]:
        mode = next((mode for mode in ("seeding", "from_host") if mode in shape), "lloyd")
        for data in shape["data"]:
            yield Case(shape["rows"], shape["columns"], shape["k"], shape["type"], data, mode)


def random_cases(count: int, seed: int) -> Iterator[Case]:
    """Log-uniform shapes, redrawn until a peer needs only seconds for one."""
    rng = np.random.default_rng(seed)
    types = ["float64", "float32", "float16", "uint8", "int8"]
    while count > 0:
        rows, columns, k = (
            int(np.exp(rng.uniform(*np.log(span)))) for span in ((1e3, 1e7), (1, 2000), (2, 20000))
        )
        if 4 * k <= rows and rows * (columns + 16) * (k + 32) <= 1.5e10:
            count -= 1
            yield Case(rows, columns, k, types[count % 5], str(rng.choice(["gaussian", "blobs", "patches"])))


def time_tessera(options: argparse.Namespace, mode: str, points: Rows, centers: Rows) -> tuple[float, float]:
    """Seconds for ITERATIONS iterations or for seeding, and the final inertia."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/points.npy", f"{folder}/centers.npy"]
        np.save(paths[0], points)
        np.save(paths[1], centers)
        flags = ["--benchmark_format=json", f"--benchmark_repetitions={options.repeats}"]
        output = subprocess.run(
            [options.program, options.device, mode, *paths, *flags], check=True, stdout=subprocess.PIPE
        )
    runs = [run for run in json.loads(output.stdout)["benchmarks"] if run["run_type"] == "iteration"]
    scale = 1 if mode == "seeding" else ITERATIONS / runs[0]["steps"]
    return statistics.median(run["real_time"] for run in runs) / 1000 * scale, runs[0]["inertia"]


def time_call(call: Call, repeats: int, to_beat: float) -> float:
    """The median of warm calls. A call that is long and behind the best peer is timed only once."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        iterations = call()
        times.append((time.perf_counter() - start) * ITERATIONS / iterations)
        if times[0] > max(1.1 * to_beat, 2.0):
            return times[0]
    return statistics.median(times[1:])


def time_peers(options: argparse.Namespace, case: Case, points: Rows, centers: Rows) -> dict[str, float]:
    times: dict[str, float] = {}
    for name, peer in peers_for(options.device, case.mode, case.rows * case.k).items():
        if not re.search(options.peers, name):
            continue
        # A GPU peer's first call compiles and tunes, so it says nothing of its speed.
        to_beat = min(times.values(), default=np.inf) if options.device == "cpu" else np.inf
        try:
            times[name] = time_call(peer(points, centers), options.repeats, to_beat)
        except ImportError:
            continue
        except Exception as failure:  # noqa: BLE001 - one peer's failure must not lose the others' times
            print(f"{name} failed on {case}: {failure}", file=sys.stderr)
    return times


def time_peer_seeding(points: Rows, k: int) -> tuple[float, float]:
    from sklearn.cluster import KMeans, kmeans_plusplus

    start = time.perf_counter()
    seeds, _ = kmeans_plusplus(points, k, random_state=0)
    seconds = time.perf_counter() - start
    return seconds, float(KMeans(k, init=seeds, n_init=1, max_iter=ITERATIONS, tol=0).fit(points).inertia_)


def compare(options: argparse.Namespace, case: Case) -> float | None:
    """Prints one row of the table, and returns the fastest peer's time over tessera's."""
    points = datasets.make(case.data, case.rows, case.columns, case.dtype)
    centers = points[np.random.default_rng(1).choice(case.rows, case.k, replace=False)]
    ours, inertia = time_tessera(options, case.mode, points, centers)
    note = ""
    if case.mode == "seeding" and re.search(options.peers, "scikit-learn"):
        seconds, peer_inertia = time_peer_seeding(points, case.k)
        times = {"scikit-learn": seconds}
        note = f"; tessera's final error is {inertia / peer_inertia:.4f} of its"
    else:
        times = {} if case.mode == "seeding" else time_peers(options, case, points, centers)
    ratio = min(times.values()) / ours if times else None
    listed = ", ".join(f"{name} {times[name]:.3g}" for name in sorted(times, key=times.__getitem__))
    print(
        f"| {case} | {ours:.3g} | {f'{ratio:.2f}' if ratio else '-'} | {listed or 'none'}{note} |", flush=True
    )
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--program", default=HERE.parent / "build/release/bin/kmeans_benchmark")
    parser.add_argument("--filter", default="", help="a regular expression for the cases")
    parser.add_argument("--peers", default="", help="a regular expression for the peers")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--random", type=int, metavar="COUNT", help="random shapes in place of the targets")
    parser.add_argument("--seed", type=int, default=0, help="for the random shapes")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    cases = random_cases(options.random, options.seed) if options.random else target_cases(options.device)
    print(f"| case | tessera, s for {ITERATIONS} iterations | fastest peer / tessera | peers, s |")
    print("| --- | --- | --- | --- |")
    ratios = [
        ratio for case in cases if re.search(options.filter, str(case)) and (ratio := compare(options, case))
    ]
    if ratios:
        print(f"\nlowest ratio {min(ratios):.2f}, geometric mean {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
