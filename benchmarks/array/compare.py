"""Times tessera's array operations beside their peers on the CPU, and prints a Markdown table.
On a GPU, each is set beside a copy.

    python benchmarks/array/compare.py build/release/bin/array_benchmark [--only REGEX] [--device cuda]

Needs numpy, scipy, scikit-image and opencv-python-headless. Each figure is the median of three warm runs
that allocate their result. The image is scikit-image's `camera`, mirrored out to 4096 x 4096.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage import data
from skimage.filters import rank
from skimage.morphology import disk

sys.path.append(str(Path(__file__).resolve().parents[1]))
import figures

SIDE = 4096
CUBE_SIDE = 512
REPEATS = 3

Array = NDArray[Any]


@dataclass
class Peer:
    name: str
    call: Callable[[Array], object]
    values: Array

    def rate(self) -> float:
        """Millions of elements a second."""
        seconds = []
        for _ in range(REPEATS + 1):
            start = time.perf_counter()
            self.call(self.values)
            seconds.append(time.perf_counter() - start)
        return self.values.size / statistics.median(seconds[1:]) / 1e6


def peers_of(image: Array) -> dict[str, list[Peer]]:
    floats = image.astype(np.float32)
    target = np.empty_like(floats)
    cube = np.ones((CUBE_SIDE,) * 3, np.float32)
    # Slow peers get a part of the image, which flatters them: it stays in the cache.
    part = image[:1024, :1024].copy()
    ones = np.ones((3, 3), np.float32)

    def rank_median(radius: int, values: Array) -> list[Peer]:
        return [Peer("scikit-image", lambda x: rank.median(x, disk(radius)), values)]

    def opencv(call: Callable[[Array], object], values: Array) -> list[Peer]:
        return [Peer("OpenCV", call, values)]

    def numpy(call: Callable[[Array], object], values: Array) -> list[Peer]:
        return [Peer("NumPy", call, values)]

    return {
        "copy": numpy(lambda x: np.copyto(target, x), floats),
        "element_map": numpy(lambda x: 2 * x + 1, floats),
        "tile_map": numpy(lambda x: 2 * x + 1, floats),
        "stencil_3x3": opencv(lambda x: cv2.filter2D(x, -1, ones), floats),
        "astype": numpy(lambda x: x.astype(np.float32), image),
        "sum": numpy(np.sum, floats),
        "variance_axis_0": numpy(lambda x: x.var(axis=0), floats),
        "maximum_axis_1": numpy(lambda x: x.max(axis=1), floats),
        "median_disk_20_uint8": rank_median(20, part),
        "median_disk_20_uint16": rank_median(20, part.astype(np.uint16)),
        "median_disk_20_float32": [
            Peer("SciPy", lambda x: ndimage.median_filter(x, footprint=disk(20)), floats[128:320, 128:320])
        ],
        "median_disk_5_uint8": rank_median(5, part),
        "median_disk_80_uint8": rank_median(80, part),
        "median_box_41_uint8": opencv(lambda x: cv2.medianBlur(x, 41), image),
        "median_box_3_uint8": opencv(lambda x: cv2.medianBlur(x, 3), image),
        "median_box_5_float32": opencv(lambda x: cv2.medianBlur(x, 5), floats),
        "gaussian_2_float32": [
            *opencv(lambda x: cv2.GaussianBlur(x, (17, 17), 2), floats),
            Peer("SciPy", lambda x: ndimage.gaussian_filter(x, 2), part.astype(np.float32)),
        ],
        "gaussian_2_uint8": opencv(lambda x: cv2.GaussianBlur(x, (17, 17), 2), image),
        "mean_box_9_float32": opencv(lambda x: cv2.blur(x, (9, 9)), floats),
        "minimum_disk_20_uint8": opencv(lambda x: cv2.erode(x, disk(20)), image),
        "convolve_5x5_float32": opencv(lambda x: cv2.filter2D(x, -1, np.full((5, 5), 0.04)), floats),
        "transpose_2_1_0": numpy(lambda x: x.transpose(2, 1, 0).copy(), cube),
        "swap_2_0_1": numpy(lambda x: x.transpose(2, 0, 1).copy(), cube),
    }


def our_rates(program: Path, image: Array, only: str, device: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder) / "image.npy", image)
        flags = {"filter": only, "format": "json", "repetitions": REPEATS, "min_time": 0.1}
        command = [str(program), folder, device, str(CUBE_SIDE)]
        command += [f"--benchmark_{name}={value}" for name, value in flags.items()]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {
        re.sub("/.*", "", run["name"]): run["items_per_second"] / 1e6
        for run in report["benchmarks"]
        if run.get("aggregate_name") == "median"
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the array_benchmark program")
    parser.add_argument("--only", default=".", help="a regular expression for the operations to time")
    parser.add_argument("--device", default="cpu")
    figures.add_record_option(parser)
    arguments = parser.parse_args()
    if arguments.record and arguments.device != "cpu":
        parser.error("--record takes a comparison on the CPU")

    photo = data.camera()
    image = np.pad(photo, (0, SIDE - len(photo)), mode="symmetric")
    if arguments.device != "cpu":
        # Twice the side, or the image would lie in the GPU's cache.
        rates = our_rates(
            arguments.program, np.tile(image, (2, 2)), f"copy|{arguments.only}", arguments.device
        )
        print("| operation | M/s | of a copy's rate |\n| --- | --- | --- |")
        for name, ours in rates.items():
            print(f"| {name} | {ours:.0f} | {ours / rates['copy']:.1%} |")
        return

    peers = peers_of(image)
    print("| operation | tessera, M/s | peers, M/s | times the fastest |\n| --- | --- | --- | --- |")
    for name, ours in our_rates(arguments.program, image, arguments.only, "cpu").items():
        rates = {peer.name: peer.rate() for peer in peers[name]}
        theirs = ", ".join(f"{peer} {rate:.1f}" for peer, rate in rates.items())
        fastest = max(rates, key=rates.__getitem__)
        ratio = ours / rates[fastest]
        print(f"| {name} | {ours:.0f} | {theirs} | {ratio:.1f} |", flush=True)
        fields = {
            "tessera": ours,
            "fastest peer": fastest,
            "peer": rates[fastest],
            "ratio": ratio,
            "peers": rates,
        }
        figures.record(arguments.record, "arrays", name, fields)


if __name__ == "__main__":
    main()
