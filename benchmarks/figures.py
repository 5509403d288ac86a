"""The measured figures in results/, which the benchmarks record and performance_page.py publishes.

Each JSON file there is one table, but for setups.json, which describes the versions and machines:

    method, command   how the figures were measured
    columns           the heading of the rows' names, then the fields that the page shows
    shown             a regular expression for the rows that it shows, if not all
    rows              each row's fields by its name; "setup" is a key of setups.json

A field whose name ends in "ratio" is above 1 where tessera is faster than its peer.
"""

import argparse
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

RESULTS = Path(__file__).resolve().parent / "results"

Row = dict[str, Any]


@dataclass
class Table:
    method: str
    command: str
    columns: list[str]
    rows: dict[str, Row]
    shown: str = ""

    @classmethod
    def load(cls, name: str) -> Self:
        return cls(**json.loads((RESULTS / f"{name}.json").read_text(encoding="utf-8")))

    def save(self, name: str) -> None:
        """Writes one line for each row, so that a diff shows which were measured again."""
        head = [f' "{key}": {json.dumps(value)},' for key, value in vars(self).items() if key != "rows"]
        rows = ",\n".join(f"  {json.dumps(title)}: {json.dumps(row)}" for title, row in self.rows.items())
        lines = ["{", *head, ' "rows": {', rows, " }", "}\n"]
        (RESULTS / f"{name}.json").write_text("\n".join(lines), encoding="utf-8")


def setups() -> dict[str, str]:
    described: dict[str, str] = json.loads((RESULTS / "setups.json").read_text(encoding="utf-8"))
    return described


def add_record_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--record",
        choices=setups(),
        metavar="SETUP",
        help="store the figures in results/, as measured on this entry of results/setups.json",
    )


def record(setup: str | None, table: str, name: str, fields: Mapping[str, object]) -> None:
    """Adds or replaces one row of a table. It does nothing without a setup, as when --record is not given."""
    if setup:
        stored = Table.load(table)
        stored.rows[name] = {"setup": setup, **fields}
        stored.save(table)
