#!/usr/bin/env python3
"""Times Mahout's job, cosine with k = 20, on an uncompressed SequenceFile that it writes if it is missing.

Other arguments, such as --memory 256M or -cl, go to `tessera mahout kmeans`.
"""

import argparse
import resource
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import figures
import numpy as np

MARKER = bytes(range(16, 32))
ROWS_PER_SYNC = 100
KEY_DIGITS = 10


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def write_vectors(path: Path, size: float, columns: int) -> None:
    """Uniform values: no structure, so rows keep changing cluster."""
    classes = [b"org.apache.hadoop.io.Text", b"org.apache.mahout.math.VectorWritable"]
    vector = b"\x03" + varint(columns)
    lengths = struct.pack(">iiB", 1 + KEY_DIGITS + len(vector) + 8 * columns, 1 + KEY_DIGITS, KEY_DIGITS)
    rng = np.random.default_rng(1)
    with path.open("wb") as file:
        file.write(b"SEQ\x06" + b"".join(bytes([len(name)]) + name for name in classes) + bytes(6) + MARKER)
        first = 0
        while file.tell() < size:
            rows = enumerate(rng.random((ROWS_PER_SYNC, columns)).astype(">f8"), first)
            records = [b"%b%0*d%b%b" % (lengths, KEY_DIGITS, key, vector, row.data) for key, row in rows]
            file.write(b"".join([*records, struct.pack(">i", -1), MARKER]))
            first += ROWS_PER_SYNC


def time_job(program: str, path: Path, iterations: int, flags: list[str], setup: str | None) -> None:
    gigabytes = path.stat().st_size / 1e9
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        job = f"mahout kmeans -dm Cosine -k 20 -rs 42 -cd 0 -x {iterations}".split()
        start = time.time()
        subprocess.run([program, *job, "-i", path, "-c", f"{folder}/seeds", "-o", folder, *flags], check=True)
        total = time.time() - start
        ends = sorted(
            policy.stat().st_mtime - start for policy in Path(folder).glob("clusters-[1-9]*/_policy")
        )

    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{gigabytes:.1f} GB: {total:.2f} s in all, {peak:.0f} MiB resident at most")
    print(f"to the end of iteration 1: {ends[0]:.2f} s; after the last: {total - ends[-1]:.2f} s")
    if len(ends) > 1:
        seconds = statistics.median(np.diff(ends))
        print(f"a later iteration: {seconds:.2f} s, {gigabytes / seconds:.2f} GB/s")
        fields = {
            "until iteration 1 ends, s": ends[0],
            "a later iteration, s": seconds,
            "peak MiB": round(peak),
        }
        figures.record(setup, "mahout", " ".join([f"{gigabytes:.2g} GB", *flags]), fields)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file", type=Path)
    parser.add_argument("--gigabytes", type=float, default=3)
    parser.add_argument("--columns", type=int, default=100)
    parser.add_argument("--iterations", type=int, default=5)
    parser.add_argument("--program", default="build/release/bin/tessera")
    figures.add_record_option(parser)
    given, flags = parser.parse_known_args()
    if not given.file.exists():
        write_vectors(given.file, given.gigabytes * 1e9, given.columns)
    time_job(given.program, given.file, given.iterations, flags, given.record)


if __name__ == "__main__":
    main()
