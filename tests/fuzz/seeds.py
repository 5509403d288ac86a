"""Writes small valid files for each fuzz target. Usage: seeds.py FOLDER

But for a checkpoint and Exif data, each ends with the byte that chooses how its target reads it.
"""

import gzip
import math
import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

VALUES = (1.0, 2.5, math.nan, -4.0, 1e30, 6.0)
CHOICES = (0, 1, 6, 10)


def variants(files: list[bytes], choices: tuple[int, ...] = CHOICES) -> Iterator[bytes]:
    for content in files:
        yield gzip.compress(content, mtime=0) + bytes(choices[:1])
        for choice in choices:
            yield content + bytes([choice])


def text() -> Iterator[bytes]:
    counted = "".join(f"{row},{row * 0.37},{-row * 1e-7:e}\n" for row in range(24))
    tables = [
        "id,a,b\n" + counted,
        counted,
        "\ufeffsep=;\r\nTitle\r\n\r\na;b\r\n1,5;2,25\r\n;\r\n3;NA\r\nTotal;2,25\r\n",
        '"a" "b"\r"x" 1.0D+03 nan\r"y" +1 -inf\r',
        ',0,1,2\n0,"1",2,3\n1,4,,6\n',
        'name\t1990\t2000\n"two\nlines ""q"""\t1\t2\nback\\\tslash\t\\N\t3\n',
        "# a b\n1 2\n#ff0000 3\n",
        "a|b|\n1,234.5|(12)|\n5%|\u22121|\n",
        'a,b,c\ncm,kg,\n1,True,"x\n\n,,\n# 2,false,y\n3-,TRUE,z"\n',
        "400,500,650\r\r\n0.5,1,9007199254740993\r\r\n1,\uff12,0\r\r\n",
        "a\tb\n1\t1 234,5\t2\n2\t1.200\t3\n",
        '[1, 2, 3]\n{"a": 1}\n',
        "2 2\nthe 1 2\n0 1:0.5 qid:2\n",
        "1234567890.123456789e-05,,3\n4,,6\n",
    ]
    return variants([table.encode() for table in tables], (0, 1, 2, 42, 50))


def npy() -> Iterator[bytes]:
    def file(version: int, descr: str, fortran: bool, shape: tuple[int, ...], data: bytes) -> bytes:
        header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
        length = len(header).to_bytes(2 if version == 1 else 4, "little")
        return b"\x93NUMPY" + bytes([version, 0]) + length + header + data

    return variants(
        [
            file(1, "<f8", False, (3, 2), struct.pack("<6d", *VALUES)),
            file(2, ">f4", True, (2, 3), struct.pack(">6f", *VALUES)),
            file(3, "<i2", True, (2, 3, 2), bytes(range(24))),
            file(1, "|b1", False, (4,), bytes(4)),
            file(1, "<f2", False, (0, 9), b""),
        ]
    )


def idx() -> Iterator[bytes]:
    return variants(
        [
            struct.pack(">4B3I", 0, 0, 0x08, 3, 2, 2, 3) + bytes(range(12)),
            struct.pack(">4B2I6d", 0, 0, 0x0E, 2, 3, 2, *VALUES),
            struct.pack(">4BI2h", 0, 0, 0x0B, 1, 2, -1, 7),
        ]
    )


def vectors() -> Iterator[bytes]:
    floats, small = struct.pack("<3f", *VALUES[:3]), bytes([1, 2, 255])
    for ending, row in enumerate([floats, small, floats, floats, small, small]):
        content = (struct.pack("<i", 3) + row) * 2 if ending < 3 else struct.pack("<2I", 2, 3) + row * 2
        yield from variants([content], tuple(ending << 5 | choice for choice in CHOICES))


def sequence() -> Iterator[bytes]:
    marker = b"0123456789abcdef"
    sync = b"\xff" * 4 + marker

    def sized(value: bytes) -> bytes:
        return (bytes([len(value)]) if len(value) < 128 else struct.pack(">bH", -114, len(value))) + value

    def utf(value: str) -> bytes:
        return struct.pack(">H", len(value)) + value.encode("latin-1")

    def file(value_class: str, values: list[bytes], packing: int) -> bytes:
        out = b"SEQ\6" + sized(b"Key") + sized(f"org.apache.mahout.{value_class}".encode())
        out += bytes([packing > 0, packing == 2])
        out += sized(b"org.apache.hadoop.io.compress.DefaultCodec") if packing else b""
        out += struct.pack(">i", 1) + sized(b"name") + sized(b"value") + marker
        if packing == 2:
            parts = [b"\1" * len(values), b"k" * len(values)]
            parts += [b"".join(sized(value)[: -len(value)] for value in values), b"".join(values)]
            return out + (sync + bytes([len(values)]) + b"".join(sized(zlib.compress(p)) for p in parts)) * 2
        for value in values:
            stored = zlib.compress(value) if packing else value
            out += struct.pack(">2i", len(stored) + 1, 1) + b"k" + stored + sync
        return out

    dense = struct.pack(">2B3d", 3, 3, *VALUES[:3])
    sparse = struct.pack(">4BdBd", 2, 3, 2, 0, 1.0, 2, 2.0)
    named = struct.pack(">4Bf", 12, 3, 1, 1, 5.0) + utf("\xc0\x80\xed\xa0\xbd\xed\xb8\x80")
    cluster = utf("org.apache.mahout.clustering.kmeans.Kluster") + utf("Measure") + bytes(20)
    cluster += dense + sparse + bytes(8) + named + dense + b"\1"
    policy = utf("org.apache.mahout.clustering.iterator.KMeansClusteringPolicy") + bytes(8)
    point = named + struct.pack(">di", 1, 1) + utf("distance") + utf("0.5")
    records = {
        "math.VectorWritable": [dense, sparse, named],
        "clustering.iterator.ClusterWritable": [cluster],
        "clustering.iterator.ClusteringPolicyWritable": [policy],
        "clustering.classify.WeightedPropertyVectorWritable": [point],
    }
    for value_class, values in records.items():
        for packing in range(3):
            yield from (file(value_class, values, packing) + bytes([choice]) for choice in (0, 3))


def checkpoint() -> Iterator[bytes]:
    def start(has_centers: int) -> bytes:
        return struct.pack("<3qd", has_centers, 3, 0, 1.5 if has_centers else math.inf)

    for current in (0, 1):
        for best in (0, 1):
            header = b"TESSCKPT" + struct.pack("<4q", 1, 11, 22, best) + start(current) + start(best)
            yield header + struct.pack("<8d", 1, 2, 3, 0, 0, 0, 0, 0) * 2 * (current + best)


def exif() -> Iterator[bytes]:
    for mark, order in ((b"II", "<"), (b"Exif\0\0MM", ">")):
        yield mark + struct.pack(order + "HIH" + "HHIHH" * 2, 42, 8, 2, 256, 3, 1, 9, 0, 274, 3, 1, 6, 0)


for make in (checkpoint, exif, idx, npy, sequence, text, vectors):
    folder = Path(sys.argv[1], make.__name__)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(make()):
        (folder / f"seed-{number}").write_bytes(seed)
