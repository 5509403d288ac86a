#!/usr/bin/env python3
"""Writes docs/performance.md and its chart from results/page.md, where $name stands for results/name.json."""

import argparse
import re
import statistics
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from string import Template

import chart
from figures import RESULTS, Row, Table, setups

DOCS = RESULTS.parents[1] / "docs"


def is_loss(row: Row, column: str) -> bool:
    return column.endswith("ratio") and row.get(column, 1) < 1


def cell(row: Row, column: str) -> str:
    value = row.get(column, "")
    if isinstance(value, float) and column.endswith("ratio"):
        text = f"{value:.{2 if value < 1 else 1 if value < 10 else 0}f}"
    elif isinstance(value, float):
        text = f"{float(f'{value:.3g}'):,g}"
    else:
        text = f"{value:,}" if isinstance(value, int) else str(value)
    return f"**{text}**" if is_loss(row, column) else text


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def render(table: Table) -> str:
    """The method, the command and the rows. A row in which a peer wins is shown whatever `shown` says."""
    rows = {
        name: row
        for name, row in table.rows.items()
        if re.search(table.shown, name) or any(is_loss(row, column) for column in row)
    }
    usual = statistics.mode(row["setup"] for row in rows.values())
    lines = textwrap.wrap(table.method, 120, break_on_hyphens=False)
    lines += [
        f"(Setup {usual}: `{table.command}`)",
        "",
        line(table.columns),
        "|" + "---|" * len(table.columns),
    ]
    for name, row in rows.items():
        title = name if row["setup"] == usual else f"{name} (setup {row['setup']})"
        lines.append(line([title, *(cell(row, column) for column in table.columns[1:])]))
    return "\n".join(lines)


def outputs() -> dict[Path, str]:
    page = Template((RESULTS / "page.md").read_text(encoding="utf-8"))
    tables = {path.stem: Table.load(path.stem) for path in RESULTS.glob("*.json") if path.stem != "setups"}
    if unused := tables.keys() - set(page.get_identifiers()):
        sys.exit(f"results/page.md has no place for {', '.join(sorted(unused))}")
    described = "\n".join(f"- **Setup {name}** is {text}." for name, text in setups().items())
    text = page.substitute({name: render(table) for name, table in tables.items()}, setups=described)
    bars = [(name, row["ratio"], row["fastest peer"]) for name, row in tables["lloyd"].rows.items()]
    return {DOCS / "performance.md": text, DOCS / "performance.svg": chart.draw(bars)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file would change")
    options = parser.parse_args()
    for path, text in outputs().items():
        if not options.check:
            path.write_text(text, encoding="utf-8")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path} differs from benchmarks/results; edit those, and run {sys.argv[0]}")


if __name__ == "__main__":
    main()
