"""Matches the columns of frames and files by name, wherever both sides have names."""

from collections import Counter
from typing import Any, NamedTuple


class Columns(NamedTuple):
    """Which columns of a file or a frame were used, and how a file was read."""

    total: int
    names: list[bytes]  # one for each, or none; bytes, since a file may have any encoding
    used: list[int]
    dialect: tuple[str, str, int] | None = None  # a text's delimiter, decimal mark and skipped lines
    dtype: str | None = None  # the program's --dtype, which applies to files


def labels_of(data: Any) -> list[Any] | None:
    """The column labels of a pandas or Polars DataFrame, or of an Arrow table."""
    labels = getattr(data, "column_names" if hasattr(data, "num_columns") else "columns", None)
    return None if labels is None or not hasattr(data, "__array__") else list(labels)


def columns_named(labels: Any) -> Columns | None:
    if labels is None:
        return None
    names = [str(label).encode(errors="surrogateescape") for label in labels]
    return Columns(len(names), names, list(range(len(names))))


def columns_of(data: Any) -> Columns | None:
    return columns_named(labels_of(data))


def is_numbered(columns: Columns) -> bool:
    """Whether the names are 0, 1, 2 and so on, which a frame has when nobody named its columns."""
    return bool(columns.names) and all(name == b"%d" % place for place, name in enumerate(columns.names))


def take(frame: Any, places: list[int]) -> Any:
    if hasattr(frame, "iloc"):
        return frame.iloc[:, places]
    return frame.select(places) if hasattr(frame, "num_columns") else frame[:, places]


def matched(data: Any, like: Columns | None, what: str = "the frame") -> Any:
    """The columns of a frame that `like` used, in their order. Other data is returned as it is."""
    if not like or not like.names or not (own := columns_of(data)):
        return data
    places = like.used if own.names == like.names else _places(own, like, what)
    return data if places == own.used else take(data, places)


def _places(own: Columns, like: Columns, what: str) -> list[int]:
    exact = {name: place for place, name in enumerate(own.names)}
    # As among files, letter case and outer spaces count only where they tell two columns apart.
    loose = {name.strip().lower(): place for place, name in enumerate(own.names)}
    wanted = [like.names[column] for column in like.used]
    places = [exact.get(name, loose.get(name.strip().lower(), -1)) for name in wanted]
    if -1 in places:
        if is_numbered(own) or is_numbered(like):
            return list(own.used)
        raise ValueError(
            f"{what} has no column {_shown(wanted[places.index(-1)])}; to match by place, pass an array"
        )
    counts, uses = Counter[bytes](own.names), Counter(places)
    for place in places:
        if counts[own.names[place]] > 1 or uses[place] > 1:
            raise ValueError(
                f"several columns are named {_shown(own.names[place])}; to match by place, pass an array"
            )
    return places


def _shown(name: bytes) -> str:
    return repr(name.decode(errors="replace"))
