"""Runs the manual's Python blocks, page by page, and follows its links."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
blocks = runpy.run_path(str(ROOT / "tests/docs/blocks.py"))["blocks"]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(blocks(page, "python"))], ids=lambda page: page.name
)
def test_the_examples_run(page, points, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("points.npy", points)
    np.savetxt("points.csv", points, delimiter=",", header="a,b,c,d,e", comments="")
    names = {"X": points, "photo": points.reshape(20, 25, 3).astype(np.uint8)}
    for line, code, runs in blocks(page, "python"):
        program = compile("\n" * (line - 1) + code, page, "exec")
        if runs:
            exec(program, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles], path
