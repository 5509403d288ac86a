#!/usr/bin/env python3
"""Rewrites BUILD/compile_commands.json for clang's tools, as BUILD/clang/compile_commands.json."""

import json
import re
import shlex
import sys
from pathlib import Path


def for_clang(command: str, source: str) -> list[str]:
    words = shlex.split(re.sub(r"-isystem[ =]", "-isystem", command))
    kept = [word for word in words if word.startswith(("-I", "-D", "-isystem"))]
    if source.endswith(".cu"):
        toolkit = Path(words[0]).resolve().parent.parent
        kept += ["-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl"]
        kept += ["-Wno-unknown-cuda-version"]
    else:
        # One Highway target is enough to see each line of a kernel, and several times quicker.
        kept += ["-fopenmp", "-DHWY_COMPILE_ONLY_STATIC", "-march=icelake-server", "-mavxvnni"]
    return ["clang++", "-std=c++20", *kept, "-c", source]


def main() -> None:
    build = Path(sys.argv[1])
    entries = json.loads((build / "compile_commands.json").read_text())
    translated = {
        entry["file"]: {
            "directory": entry["directory"],
            "file": entry["file"],
            "arguments": for_clang(entry["command"], entry["file"]),
        }
        for entry in entries
    }
    (build / "clang").mkdir(exist_ok=True)
    (build / "clang/compile_commands.json").write_text(json.dumps(list(translated.values())))


if __name__ == "__main__":
    main()
