#!/usr/bin/env python3
"""Turns the manual's C++ blocks into tests: blocks.py HOST.cpp DEVICE.cu PAGE...

A page is one test, in which each block sees the names of those before it and of givens.hpp. Lines that begin
with #include, and structs, are lifted out. A block marked `cpp no-run` is only compiled.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIFTED = re.compile(r"^#include [^\n]*|^struct [^\n]*};$|^struct .*?^};", re.MULTILINE | re.DOTALL)
FOR_THE_GPU = re.compile(r"TESSERA_HOST_DEVICE|thrust::|cuda::std|device::cuda|device::all_gpus")


def blocks(page: Path, language: str) -> Iterator[tuple[int, str, bool]]:
    """Each block's first line, its code, and whether it is to run."""
    text = page.read_text(encoding="utf-8")
    for found in re.finditer(rf"^```{language}( no-run)?\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield text.count("\n", 0, found.start(2)) + 1, found[2], not found[1]


def test_of(page: Path) -> str:
    name = "".join(word.capitalize() for word in page.stem.split("-"))
    includes, structs, body = [], [], []
    for line, code, runs in blocks(page, "cpp"):
        for lifted in LIFTED.findall(code):
            (includes if lifted.startswith("#") else structs).append(lifted)
        if "using namespace tessera;" in code:
            structs.insert(0, "using namespace tessera;")
        rest = f'#line {line} "{page}"\n' + LIFTED.sub(lambda lifted: "\n" * lifted[0].count("\n"), code)
        rest = rest.replace("int main() {", "{")
        body.append("{\n" + (rest if runs else f"(void)[&] {{\n{rest}}};\n"))
    if not body:
        return ""
    page_type = f"struct page : givens {{ void show() {{\n{''.join(body)}{'}' * len(body)}}} }};"
    needs_gpu = int(bool(FOR_THE_GPU.search("".join(structs + body))))
    test = f"TEST_F(Manual, {name}) {{ run({needs_gpu}, [] {{ page().show(); }}); }}"
    source = "\n".join([*includes, f"namespace in_{name} {{", *structs, page_type, test, "}\n"])
    return f"#ifdef TESSERA_HAS_MPI\n{source}#endif\n" if "<tessera/mpi.hpp>" in source else source


def main() -> None:
    host, device, *pages = map(Path, sys.argv[1:])
    tests = [test_of(page) for page in pages]
    for path, for_the_gpu in (host, False), (device, True):
        chosen = [test for test in tests if bool(FOR_THE_GPU.search(test)) == for_the_gpu]
        source = '#include "tests/docs/givens.hpp"\n' + "".join(chosen)
        if not path.exists() or path.read_text(encoding="utf-8") != source:
            path.write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main()
