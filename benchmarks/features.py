#!/usr/bin/env python3
"""Times each feature through C++, Python and the command line, beside its peer, on two sizes of input."""

import fair_blas  # noqa: F401

# isort: split
import argparse
import contextlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import datasets
import figures
import numpy as np
from feature_sets import Feature, arrays, clustering, files


class Size(NamedTuple):
    rows: int
    columns: int
    k: int
    image: tuple[int, int]


ROUNDS = 3
SMALL = Size(1300, 11, 7, (96, 131))
LARGE = Size(170_000, 43, 90, (2100, 3300))
TENFOLD = LARGE._replace(rows=10 * LARGE.rows, image=(21_000, 3300))


def median_ms(call: Callable[[], object]) -> float:
    """Of warm calls, but a call of seconds is timed once. No call finds an earlier output to replace."""
    times: list[float] = []
    while not times or (sum(times) < 0.06 and len(times) < 1000) or (len(times) < 4 and times[0] < 0.3):
        for output in Path().glob("y.*"):
            output.unlink()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:] or times)


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def each_feature(size: Size, programs: Path, pattern: str) -> Iterator[Feature]:
    x = np.floor(datasets.make("patches", size.rows, size.columns, "float32", seed=9) * 126) + 1
    for group in (
        clustering.features(x, size.k),
        files.features(x, programs / "tessera"),
        arrays.features(*size.image),
    ):
        for feature in group:
            if re.search(pattern, feature.name):
                np.save("x.npy", feature.data)
                yield feature


def time_ours(feature: Feature, programs: Path) -> tuple[float, float, float]:
    """Milliseconds through C++, Python and the command line, or 0 where an interface lacks the feature."""
    library = python = command = 0.0
    if call := feature.python:
        own: list[float] = []
        python = median_ms(lambda: own.append(getattr(call(feature.data), "seconds", 0)))
        library = 1e3 * statistics.median(own[1:] or own)
    if feature.library:
        library = float(run(programs / "feature_benchmark", *feature.library.split()))
    if feature.command:
        command = median_ms(partial(run, programs / "tessera", *feature.command.split()))
    return library, python, command


def print_row(*cells: str | float) -> None:
    shown = (cell if isinstance(cell, str) else f"{float(f'{cell:.3g}'):g}" if cell else "" for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def print_head(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def beside_peers(programs: Path, pattern: str, setup: str | None) -> None:
    def measure(feature: Feature) -> tuple[list[float], float]:
        """The two sides take turns, since a shared machine's speed drifts."""
        rounds: list[list[float]] = []
        while len(rounds) < (ROUNDS if not rounds or rounds[0][3] < 1000 else 1):
            library, python, command = time_ours(feature, programs)
            peer = median_ms(partial(feature.peer, feature.data))
            rounds.append([library, python, command, peer, peer / (python or library)])
        *times, ratio = (statistics.median(column) for column in zip(*rounds, strict=True))
        return times, ratio

    small = {feature.name: measure(feature) for feature in each_feature(SMALL, programs, pattern)}
    print_head("feature", "peer", "small: ms", "ratio", "large: C++", "Python", "command", "peer", "ratio")
    for feature in each_feature(LARGE, programs, pattern):
        (library, python, *_), small_ratio = small[feature.name]
        times, ratio = measure(feature)
        print_row(feature.name, feature.peer_name, python or library, small_ratio, *times, ratio)
        fields = {
            "peer": feature.peer_name,
            "small, ms": python or library,
            "small ratio": small_ratio,
            "large, ms": times[1] or times[0],
            "large ratio": ratio,
            "C++, ms": times[0],
            "command, ms": times[2],
            "peer, ms": times[3],
        }
        figures.record(setup, "features", feature.name, {key: each for key, each in fields.items() if each})


def start_up(programs: Path, setup: str | None) -> None:
    print_head("start", "ms")
    for name, command in {
        "tessera --version": (programs / "tessera", "--version"),
        "true": ("true",),
        "import tessera": (sys.executable, "-c", "import tessera"),
        "import sklearn.cluster": (sys.executable, "-c", "import sklearn.cluster"),
    }.items():
        milliseconds = median_ms(partial(run, *command))
        print_row(f"`{name}`", milliseconds)
        figures.record(setup, "start_up", f"`{name}`", {"ms": milliseconds})


def tenfold(programs: Path, pattern: str) -> None:
    """Peak memory is the command's, or else that of the C++ call's process."""

    def measure(feature: Feature) -> tuple[float, float]:
        library, python, _ = time_ours(feature._replace(command=""), programs)
        if not feature.command and not feature.library:
            return library or python, 0
        program = programs / ("tessera" if feature.command else "feature_benchmark")
        run("time", "--format=%M", "--output=peak", program, *(feature.command or feature.library).split())
        return library or python, int(Path("peak").read_text())

    once = {feature.name: measure(feature) for feature in each_feature(LARGE, programs, pattern)}
    print_head("feature", "times as long", "times the memory")
    for feature in each_feature(TENFOLD, programs, pattern):
        (time_once, peak_once), (time_tenfold, peak_tenfold) = once[feature.name], measure(feature)
        print_row(feature.name, time_tenfold / time_once, peak_once and peak_tenfold / peak_once)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parent.parent / "build/release/bin")
    parser.add_argument("--filter", default="", help="a regular expression for the features' names")
    parser.add_argument("--tenfold", action="store_true", help="tessera alone, at ten times the large size")
    figures.add_record_option(parser)
    options = parser.parse_args()
    if options.record and options.tenfold:
        parser.error("--tenfold has no ratios to record")
    programs = options.programs.resolve()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if options.tenfold:
            tenfold(programs, options.filter)
        else:
            beside_peers(programs, options.filter, options.record)
    if not options.filter and not options.tenfold:
        print()
        start_up(programs, options.record)


if __name__ == "__main__":
    main()
