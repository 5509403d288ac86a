#!/usr/bin/env python3
"""Times a pass over a file ten times the --memory budget, beside a raw read and a pass in memory."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import figures
import numpy as np

MEGABYTE = 1 << 20


def write_rows(path: Path, rows: int, columns: int) -> None:
    random = np.random.default_rng(0)
    with path.open("wb") as file:
        np.array([rows, columns], np.uint32).tofile(file)
        for first in range(0, rows, 4096):
            random.standard_normal((min(4096, rows - first), columns), np.float32).tofile(file)
        file.flush()
        os.fsync(file.fileno())


def evict(descriptor: int) -> None:
    os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def from_disk(path: Path, wanted: bool) -> Iterator[None]:
    """Keeps dropping the file from the page cache, as a file larger than the machine's memory would be."""
    done = threading.Event()
    with path.open("rb") as file:

        def keep_evicting() -> None:
            while wanted and not done.wait(0.1):
                evict(file.fileno())

        if wanted:
            evict(file.fileno())
        evictor = threading.Thread(target=keep_evicting)
        evictor.start()
        try:
            yield
        finally:
            done.set()
            evictor.join()


def read_seconds(path: Path) -> float:
    piece = bytearray(4 * MEGABYTE)
    start = time.perf_counter()
    with path.open("rb", buffering=0) as file:
        while file.readinto(piece):
            pass
    return time.perf_counter() - start


def run_kmeans(command: list[str], folder: Path, iterations: int) -> tuple[float, int]:
    """The seconds of computing, and the peak of resident bytes."""
    options = ["-o", str(folder / "model"), "--max-iter", str(iterations)]
    child = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit("tessera failed")
    summary = json.loads((folder / "model/summary.json").read_text())
    return summary["seconds"]["iterate"], usage.ru_maxrss * 1024


def pass_seconds(command: list[str], folder: Path, passes: int) -> tuple[float, int]:
    """What one more iteration costs, which leaves out the first reading and the writing of labels."""
    few, _ = run_kmeans(command, folder, 1)
    many, peak = run_kmeans(command, folder, 1 + passes)
    return (many - few) / passes, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tessera", default="build/release/bin/tessera")
    parser.add_argument("--folder", default="/var/tmp", help="where the file is made; must be on a disk")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--columns", type=int, default=128)
    parser.add_argument("-k", type=int, default=20)
    parser.add_argument("--passes", type=int, default=6)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--disk", action="store_true", help="read from the disk and not the page cache")
    figures.add_record_option(parser)
    given = parser.parse_args()
    if given.record and any(
        vars(given)[key] != parser.get_default(key) for key in ("megabytes", "columns", "k")
    ):
        parser.error("--record takes the default --megabytes, --columns and -k")

    with tempfile.TemporaryDirectory(dir=given.folder) as name:
        folder = Path(name)
        path = folder / "rows.fbin"
        write_rows(path, given.megabytes * MEGABYTE // (4 * given.columns), given.columns)
        size = path.stat().st_size
        command = [given.tessera, "kmeans", str(path), "-k", str(given.k), "--init", "random", "--tol", "0"]
        command += ["--device", "cpu"]
        rounds = range(given.rounds)
        run_kmeans(command, folder, 0)  # fresh memory is slow the first time
        resident = [pass_seconds(command, folder, 5 * given.passes)[0] for _ in rounds]
        with from_disk(path, given.disk):
            raw = [read_seconds(path) for _ in rounds]
            streamed = [
                pass_seconds([*command, "--memory", str(size // 10)], folder, given.passes) for _ in rounds
            ]

    rates = [size / statistics.median(times) / 1e9 for times in (raw, resident, [s for s, _ in streamed])]
    print("GB/s: raw read {:.2f}, in memory {:.2f}, streamed {:.2f}".format(*rates))
    print(f"streamed, of the lower of those two: {rates[2] / min(rates[:2]):.0%}")
    peak = round(max(p for _, p in streamed) / MEGABYTE)
    print(f"MiB: budget {size / 10 / MEGABYTE:.0f}, peak resident {peak}")
    fields = {"raw read": rates[0], "pass in memory": rates[1], "streamed pass": rates[2], "peak MiB": peak}
    figures.record(given.record, "streaming", "disk" if given.disk else "page cache", fields)


if __name__ == "__main__":
    main()
