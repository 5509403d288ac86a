#!/usr/bin/env python3
"""Times whole fits of real rows on a GPU, beside flash-kmeans and e-means, with their held-out error."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from compare import Case, time_tessera
from datasets import Rows, read
from peers import ITERATIONS

# A name, the seconds of a warm call, and its centers.
Fit = tuple[str, float, Rows]


def held_out_error(rows: Rows, centers: Rows) -> float:
    """The mean squared distance to the nearest center, in float64."""
    x, c = rows.astype(np.float64), centers.astype(np.float64)
    norms = (c * c).sum(axis=1)
    pieces = np.array_split(x, 1 + len(x) // 4096)
    return float(
        ((x * x).sum() + sum((norms - 2 * piece @ c.T).min(axis=1).sum() for piece in pieces)) / len(x)
    )


def tessera_fits(options: argparse.Namespace, points: Rows, start: Rows) -> Iterator[Fit]:
    """Times the library's call on rows in the GPU's memory. The program gives the same centers."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/points.npy", points)
        np.save(f"{folder}/start.npy", start)
        for name, mode, flags in [
            (f"{ITERATIONS} iterations", "lloyd", f"--init start.npy --max-iter {ITERATIONS} --tol 0"),
            ("default", "fit", f"-k {len(start)}"),
            ("mini-batch", "minibatch", f"-k {len(start)} --method minibatch"),
        ]:
            command = [
                options.program.with_name("tessera"),
                "kmeans",
                "points.npy",
                "-o",
                mode,
                *flags.split(),
            ]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            case = Case(len(points), points.shape[1], len(start), str(points.dtype), "file", mode)
            seconds = time_tessera(options, case, points, start)[0]
            yield f"tessera, {name}", seconds, np.load(f"{folder}/{mode}/centers.npy")


def peer_fits(options: argparse.Namespace, points: Rows, start: Rows) -> Iterator[Fit]:
    import torch
    from faiss.contrib.e_means import Emeans
    from flash_kmeans.kmeans_triton_impl import batch_kmeans_Euclid

    # They are fastest on float16, where flash-kmeans needs short rows. A power of two scales bytes exactly.
    scale = 256 if points.dtype.itemsize == 1 else 1
    x, c = ((torch.from_numpy(values).cuda().float() / scale).half() for values in (points, start))

    def timed(name: str, call: Callable[[], Any]) -> Fit:
        times = []
        for _ in range(1 + options.repeats):
            begin = time.perf_counter()
            centers = call()
            torch.cuda.synchronize()
            times.append(time.perf_counter() - begin)
        return name, statistics.median(times[1:]), centers.double().cpu().numpy() * scale

    yield timed(
        f"flash-kmeans, {ITERATIONS} iterations",
        lambda: batch_kmeans_Euclid(x[None], len(c), ITERATIONS, -1.0, c[None].clone())[1][0],
    )
    yield timed("e-means, 5 passes", lambda: Emeans(x.shape[1], len(c)).train(x)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, help="NPY, or gzipped IDX images")
    parser.add_argument("-k", type=int, required=True)
    parser.add_argument(
        "--unseen", type=Path, help="rows for the error (default: a random fifth is held out)"
    )
    parser.add_argument("--program", type=Path, default=Path("build/release/bin/kmeans_benchmark"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.set_defaults(device="cuda:0")
    options = parser.parse_args()
    options.program = options.program.resolve()

    random = np.random.default_rng(1)
    points = read(options.rows)
    if options.unseen:
        unseen = read(options.unseen)
    else:
        points, unseen = np.split(random.permutation(points), [len(points) * 4 // 5])
    start = points[random.choice(len(points), options.k, replace=False)]

    print(f"{len(points)} x {points.shape[1]} {points.dtype}, k={options.k}\n")
    print("| fit | ms | held-out error |\n| --- | --- | --- |")
    for fits in tessera_fits, peer_fits:
        for name, seconds, centers in fits(options, points, start):
            print(f"| {name} | {1000 * seconds:.4g} | {held_out_error(unseen, centers):.6g} |", flush=True)


if __name__ == "__main__":
    main()
