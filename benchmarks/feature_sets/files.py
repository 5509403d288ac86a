"""Each reader and writer. A SequenceFile has no peer outside Java, so it stands beside its raw bytes."""

import gzip
import subprocess
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import pyarrow
from datasets import Rows
from pyarrow import csv

from feature_sets import Call, Feature


def read_csv(name: str) -> Call:
    return lambda x: csv.read_csv(name, csv.ReadOptions(autogenerate_column_names=True))


def write_csv(name: str, x: Rows) -> Call:
    table = pyarrow.table(list(x.T), [str(column) for column in range(x.shape[1])])

    def write(x: Rows) -> None:
        with pyarrow.output_stream(name) as file:
            csv.write_csv(table, file)

    return write


def touch(mapped: Rows) -> object:
    return mapped.reshape(-1)[::1024].sum()


def read_hdf5(x: Rows) -> object:
    with h5py.File("in.h5") as file:
        return file["data"][:]


def write_hdf5(x: Rows) -> None:
    with h5py.File("y.h5", "w") as file:
        file["data"] = x


def read_packed(x: Rows) -> object:
    with gzip.open("in.npy.gz") as file:
        return np.load(file)


def write_packed(x: Rows) -> None:
    with gzip.open("y.npy.gz", "wb", compresslevel=1) as file:
        np.save(file, x)


def write_vectors(x: Rows) -> None:
    np.hstack([np.full((len(x), 1), x.shape[1], np.int32).view(np.float32), x]).tofile("y.fvecs")


def features(whole: Rows, program: Path) -> Iterator[Feature]:
    """A mapped file counts as read once each of its pages is touched."""
    x = (whole / np.float32(127)).astype(np.float32)
    width = x.shape[1]
    formats: list[tuple[str, str, Rows, str, Call, Call | None]] = [
        ("CSV", "csv", x, "pyarrow", read_csv("in.csv"), write_csv("y.csv", x)),
        ("integer CSV", "csv", whole.astype(np.uint8), "pyarrow", read_csv("in.csv"), None),
        ("gzipped CSV", "csv.gz", x, "pyarrow", read_csv("in.csv.gz"), write_csv("y.csv.gz", x)),
        (
            "NPY",
            "npy",
            x,
            "NumPy",
            lambda x: touch(np.load("in.npy", mmap_mode="r")),
            lambda x: np.save("y.npy", x),
        ),
        ("Fortran NPY", "npy", np.asfortranarray(x), "NumPy", lambda x: np.load("in.npy").copy("C"), None),
        ("gzipped NPY", "npy.gz", x, "NumPy", read_packed, write_packed),
        (
            "fbin",
            "fbin",
            x,
            "NumPy",
            lambda x: touch(np.memmap("in.fbin", "f4", "r")),
            lambda x: x.tofile("y.fbin"),
        ),
        (
            "fvecs",
            "fvecs",
            x,
            "NumPy",
            lambda x: np.fromfile("in.fvecs", "f4").reshape(-1, width + 1)[:, 1:].copy(),
            write_vectors,
        ),
        (
            "IDX",
            "idx",
            x,
            "NumPy",
            lambda x: np.fromfile("in.idx", ">f4").astype("f4"),
            lambda x: x.astype(">f4").tofile("y.idx"),
        ),
        ("HDF5", "h5", x, "h5py", read_hdf5, write_hdf5),
        (
            "SequenceFile",
            "seq",
            x.astype(np.float64),
            "floor",
            lambda x: np.fromfile("in.seq", "u1"),
            lambda x: x.tofile("y.seq"),
        ),
    ]
    for name, ending, data, peer, read, write in formats:
        np.save("in.npy", data)
        if ending != "npy":
            subprocess.run([program, "convert", "in.npy", f"in.{ending}"], check=True)
        yield Feature(
            f"read {name}", data, None, peer, read, f"convert in.{ending} y.npy", f"read in.{ending}"
        )
        if write:
            yield Feature(
                f"write {name}", data, None, peer, write, f"convert x.npy y.{ending}", f"write y.{ending}"
            )
