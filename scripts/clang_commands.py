#!/usr/bin/env python3
"""Rewrites BUILD/compile_commands.json for clang's tools, as BUILD/clang/compile_commands.json.

It then prints what to lint: for each source that is named, itself or the unit that the build has it in.
"""

import functools
import json
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import nanobind

ROOT = Path(__file__).resolve().parent.parent


@functools.cache
def gcc_folder() -> Path:
    """Of the g++ on the PATH. Left alone, clang takes the system's standard library, which may be older."""
    return Path(subprocess.check_output(["g++", "-print-libgcc-file-name"], text=True).strip()).parent


def for_clang(command: str, source: str, own_headers: Path) -> list[str]:
    words = shlex.split(re.sub(r"-isystem[ =]", "-isystem", command))
    kept = [word for word in words if word.startswith(("-I", "-D", "-isystem"))]
    if source.endswith(".cu"):
        toolkit = Path(words[0]).resolve().parent.parent
        kept += ["-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl"]
        kept += ["-Wno-unknown-cuda-version"]
    else:
        # One Highway target is enough to see each line of a kernel, and several times quicker.
        kept += ["-fopenmp", "-DHWY_COMPILE_ONLY_STATIC", "-march=icelake-server", "-mavxvnni"]
    kept += [f"--gcc-install-dir={gcc_folder()}"]
    return ["clang++", "-std=c++23", f"-isystem{own_headers}", *kept, "-c", source]


def borrow_openmp_header(folder: Path) -> None:
    """GCC's, less an attribute that clang lacks. Installing clang's own would evict other versions."""
    header = gcc_folder() / "include/omp.h"
    (folder / "omp.h").write_text(header.read_text().replace("__malloc__ (omp_free)", "__malloc__"))


def python_module_entries() -> list[dict[str, str]]:
    """pip builds these sources, so the build's commands lack them."""
    flags = [
        f"-I{ROOT}/include",
        f"-isystem{nanobind.include_dir()}",
        f"-isystem{sysconfig.get_path('include')}",
    ]
    command = shlex.join(["c++", *flags])
    return [
        {"directory": str(ROOT), "file": str(file), "command": command}
        for file in ROOT.glob("python/src/*.cpp")
    ]


def units_of(files: list[str]) -> dict[Path, Path]:
    """The unit that includes each source, where the build compiles a folder as one."""
    units = [Path(file) for file in files if Path(file).parent.name == "Unity"]
    return {
        (ROOT / source if (ROOT / source).exists() else unit.parent / source).resolve(): unit
        for unit in units
        for source in re.findall(r'#include "(.*)"', unit.read_text())
    }


def main() -> None:
    build = Path(sys.argv[1])
    out = (build / "clang").resolve()
    out.mkdir(exist_ok=True)
    borrow_openmp_header(out)
    entries = json.loads((build / "compile_commands.json").read_text())
    translated = {
        entry["file"]: {
            "directory": entry["directory"],
            "file": entry["file"],
            "arguments": for_clang(entry["command"], entry["file"], out),
        }
        for entry in entries + python_module_entries()
    }
    (out / "compile_commands.json").write_text(json.dumps(list(translated.values())))
    units = units_of(list(translated))
    print(*dict.fromkeys(units.get(Path(source).resolve(), source) for source in sys.argv[2:]), sep="\n")


if __name__ == "__main__":
    main()
