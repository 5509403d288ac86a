"""Fails if a source includes a header that the table in docs/architecture.md does not allow its folder."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TABLE = re.findall(r"^\| `(\S+/)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
ALLOWED = {folder: re.findall(r"`(\S+)`", names) for folder, names in TABLE}


def row_of(path):
    return max((folder for folder in ALLOWED if path.startswith(folder)), key=len, default=None)


def faults():
    order = list(ALLOWED)
    for folder, names in ALLOWED.items():
        for name in names:
            if row_of(name) not in order[order.index(folder) + 1 :]:
                yield f"docs/architecture.md: {folder} names {name}, which is not below it"

    used = set()
    for top in "host", "kernels", "include", "python", "samples":
        for source in (ROOT / top).rglob("*"):
            if source.suffix not in {".hpp", ".cpp", ".cuh", ".cu"}:
                continue
            path = source.relative_to(ROOT).as_posix()
            own = row_of(path)
            if own is None and top != "include":
                yield f"{path}: its folder has no row"
            for header in re.findall(r'#include ["<]((?:host|kernels|tests)/[^">]+)', source.read_text()):
                if name := next((n for n in ALLOWED.get(own, []) if n in (header, row_of(header))), None):
                    used.add((own, name))
                elif row_of(header) != own or own is None:
                    yield f"{path}: may not include {header}"

    for folder, names in ALLOWED.items():
        for name in names:
            if (folder, name) not in used:
                yield f"docs/architecture.md: {folder} does not include {name}"


sys.exit("\n".join(faults()) or None)
