#!/usr/bin/env python3
"""Times tessera beside every installed peer, on the same rows and starting centers, and prints the ratios."""

import fair_blas  # noqa: F401

# isort: split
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
from dataclasses import asdict, dataclass
from pathlib import Path

import chart
import datasets
import figures
import numpy as np
from datasets import Rows
from peers import ITERATIONS, Call, in_a_loop, peers_for

HERE = Path(__file__).resolve().parent

# Ten times the rows may take so many times as long.
TENFOLD_LIMIT = 11


@dataclass(frozen=True)
class Case:
    rows: int
    columns: int
    k: int
    dtype: str
    data: str
    mode: str = "lloyd"
    slices: int = 1  # problems that share the columns

    def __str__(self) -> str:
        prefix = "" if self.mode == "lloyd" else f"{self.mode}, "
        prefix += "" if self.slices == 1 else f"{self.slices} x "
        return f"{prefix}{self.rows} x {self.columns // self.slices} {self.dtype}, k={self.k}, {self.data}"


@dataclass(frozen=True)
class Result:
    case: str
    seconds: float
    peers: dict[str, float]
    note: str = ""  # how the errors compare

    def fastest_peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    def ratio(self) -> float:
        return self.peers[self.fastest_peer()] / self.seconds

    def __str__(self) -> str:
        peers = sorted(self.peers.items(), key=lambda peer: peer[1])
        listed = ", ".join(f"{name} {seconds:.3g}" for name, seconds in peers) or "none"
        ratio = f"{self.ratio():.2f}" if peers else "-"
        return (
            f"| {self.case} | {self.seconds:.3g} | {ratio} | {listed}{self.note and '; error '}{self.note} |"
        )


def listed_cases(table: str) -> Iterator[Case]:
    for shape in json.loads((HERE / "shapes.json").read_text())[table]:
        mode = next((mode for mode in ("seeding", "from_host") if mode in shape), "lloyd")
        for data in shape["data"]:
            slices = shape.get("slices", 1)
            yield Case(shape["rows"], shape["columns"], shape["k"], shape["type"], data, mode, slices)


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


def inputs_of(case: Case) -> tuple[Rows, Rows]:
    points = datasets.make(case.data, case.rows, case.columns, case.dtype)
    return points, points[np.random.default_rng(1).choice(case.rows, case.k, replace=False)]


def time_tessera(options: argparse.Namespace, case: Case, points: Rows, centers: Rows) -> tuple[float, float]:
    """Seconds for ITERATIONS iterations, for seeding or for a whole fit, and the final inertia."""
    mode = case.mode if case.slices == 1 else f"slices={case.slices}"
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/points.npy", f"{folder}/centers.npy"]
        np.save(paths[0], points)
        np.save(paths[1], centers)
        flags = ["--benchmark_format=json", f"--benchmark_repetitions={options.repeats}"]
        output = subprocess.run(
            [options.program, options.device, mode, *paths, *flags], check=True, stdout=subprocess.PIPE
        )
    runs = [run for run in json.loads(output.stdout)["benchmarks"] if run["run_type"] == "iteration"]
    scale = 1 if mode in ("seeding", "fit", "minibatch") else ITERATIONS / runs[0]["steps"]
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
            call = (
                peer(points, centers) if case.slices == 1 else in_a_loop(peer, points, centers, case.slices)
            )
            times[name] = time_call(call, options.repeats, to_beat)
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


def compare(options: argparse.Namespace, case: Case) -> Result:
    points, centers = inputs_of(case)
    ours, inertia = time_tessera(options, case, points, centers)
    if case.mode != "seeding":
        return Result(str(case), ours, time_peers(options, case, points, centers))
    if not re.search(options.peers, "scikit-learn"):
        return Result(str(case), ours, {})
    seconds, peer_inertia = time_peer_seeding(points, case.k)
    side = "below" if inertia < peer_inertia else "above"
    note = f"{abs(inertia / peer_inertia - 1):.1%} {side} scikit-learn's"
    return Result(str(case), ours, {"scikit-learn": seconds}, note)


def record(options: argparse.Namespace, results: list[Result]) -> None:
    if options.random:
        ratios = [result.ratio() for result in results]
        summary = {
            "lowest ratio": min(ratios),
            "geometric mean ratio": statistics.geometric_mean(ratios),
            "highest ratio": max(ratios),
        }
        return figures.record(options.record, "random_shapes", str(len(ratios)), summary)
    for result in results:
        table = "batched" if options.batched else "seeding" if result.case.startswith("seeding") else "lloyd"
        fields = {
            "tessera, s": result.seconds,
            "fastest peer": result.fastest_peer(),
            "peer, s": min(result.peers.values()),
            "ratio": result.ratio(),
            "peers": result.peers,
        }
        if result.note:
            fields["error"] = result.note
        figures.record(options.record, table, result.case, fields)


def report(options: argparse.Namespace, arriving: Iterator[Result]) -> None:
    print(f"| case | tessera, s for {ITERATIONS} iterations | fastest peer / tessera | peers, s |")
    print("| --- | --- | --- | --- |")
    results = []
    for result in arriving:
        print(result, flush=True)
        results.append(result)
        if options.save:
            options.save.write_text(json.dumps([asdict(each) for each in results], indent=1) + "\n")

    compared = [result for result in results if result.peers]
    if ratios := [result.ratio() for result in compared]:
        print(f"\nlowest ratio {min(ratios):.2f}, geometric mean {statistics.geometric_mean(ratios):.2f}")
        record(options, compared)
    if options.chart:
        if not compared:
            sys.exit(f"{options.chart}: no peer was timed, so there are no ratios to draw")
        options.chart.write_text(
            chart.draw([(each.case, each.ratio(), each.fastest_peer()) for each in compared])
        )


def check_tenfold(options: argparse.Namespace, cases: list[Case]) -> None:
    """Times tessera on each case and on a tenth of its rows, from the same centers."""
    print("| case | a tenth of the rows, s | all rows, s | growth |")
    print("| --- | --- | --- | --- |")
    too_slow = 0
    for case in cases:
        points, centers = inputs_of(case)
        if len(points) // 10 < case.k:
            continue
        tenth, whole = (
            time_tessera(options, case, rows, centers)[0] for rows in (points[: len(points) // 10], points)
        )
        print(f"| {case} | {tenth:.3g} | {whole:.3g} | {whole / tenth:.1f} |", flush=True)
        too_slow += whole > TENFOLD_LIMIT * tenth
    if too_slow:
        sys.exit(f"ten times the rows took over {TENFOLD_LIMIT} times as long in {too_slow} of these cases")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--program", default=HERE.parent / "build/release/bin/kmeans_benchmark")
    parser.add_argument("--filter", default="", help="a regular expression for the cases")
    parser.add_argument("--peers", default="", help="a regular expression for the peers")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0, help="for the random shapes")
    parser.add_argument("--tenfold", action="store_true", help="check how time grows with the rows; no peers")
    parser.add_argument("--save", type=Path, metavar="JSON", help="keep the run's times")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the ratios")
    figures.add_record_option(parser)
    instead = parser.add_argument_group("in place of the listed shapes").add_mutually_exclusive_group()
    instead.add_argument("--random", type=int, metavar="COUNT", help="random shapes")
    instead.add_argument("--batched", action="store_true", help="many small problems, with peers in a loop")
    instead.add_argument("--load", type=Path, metavar="JSON", help="a saved run; nothing is timed")
    options = parser.parse_args()
    if options.tenfold and (options.load or options.save or options.chart):
        parser.error("--tenfold has no ratios to load, save or draw")
    if options.record and (options.tenfold or options.load or options.device != "cpu"):
        parser.error("--record takes a new comparison on the CPU")
    warnings.simplefilter("ignore")

    if options.load:
        saved = [Result(**fields) for fields in json.loads(options.load.read_text())]
        return report(options, (result for result in saved if re.search(options.filter, result.case)))
    table = "batched" if options.batched else "cpu" if options.device == "cpu" else "cuda"
    every = random_cases(options.random, options.seed) if options.random else listed_cases(table)
    cases = [case for case in every if re.search(options.filter, str(case))]
    if options.tenfold:
        return check_tenfold(options, cases)
    return report(options, (compare(options, case) for case in cases))


if __name__ == "__main__":
    main()
