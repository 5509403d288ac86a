"""Matches the columns of frames and files by name, wherever both sides have names."""

from collections import Counter
from typing import Any

# How many columns there were, their names or none, and those that were used; for some texts, the dialect.
# Names are bytes, since a file may have any encoding.
Columns = tuple[Any, ...]


def labels_of(data: Any) -> list[Any] | None:
    """The column labels of a pandas or Polars DataFrame, or of an Arrow table."""
    labels = getattr(data, "column_names" if hasattr(data, "num_columns") else "columns", None)
    return None if labels is None or not hasattr(data, "__array__") else list(labels)


def columns_named(labels: Any) -> Columns | None:
    if labels is None:
        return None
    names = [str(label).encode(errors="surrogateescape") for label in labels]
    return len(names), names, list(range(len(names)))


def columns_of(data: Any) -> Columns | None:
    return columns_named(labels_of(data))


def is_numbered(columns: Columns) -> bool:
    """Whether the names are 0, 1, 2 and so on, which a frame has when nobody named its columns."""
    return bool(columns[1]) and all(name == b"%d" % place for place, name in enumerate(columns[1]))


def take(frame: Any, places: list[int]) -> Any:
    if hasattr(frame, "iloc"):
        return frame.iloc[:, places]
    return frame.select(places) if hasattr(frame, "num_columns") else frame[:, places]


def matched(data: Any, like: Columns | None, what: str = "the frame") -> Any:
    """The columns of a frame that `like` used, in their order. Other data is returned as it is."""
    if not like or not like[1] or not (own := columns_of(data)):
        return data
    places = like[2] if own[1] == like[1] else _places(own, like, what)
    return data if places == own[2] else take(data, places)


def _places(own: Columns, like: Columns, what: str) -> list[int]:
    exact = {name: place for place, name in enumerate(own[1])}
    # As among files, letter case and outer spaces count only where they tell two columns apart.
    loose = {name.strip().lower(): place for place, name in enumerate(own[1])}
    wanted = [like[1][column] for column in like[2]]
    places = [exact.get(name, loose.get(name.strip().lower(), -1)) for name in wanted]
    if -1 in places:
        if is_numbered(own) or is_numbered(like):
            return list(own[2])
        raise ValueError(
            f"{what} has no column {_shown(wanted[places.index(-1)])}; to match by place, pass an array"
        )
    counts, uses = Counter[bytes](own[1]), Counter(places)
    for place in places:
        if counts[own[1][place]] > 1 or uses[place] > 1:
            raise ValueError(
                f"several columns are named {_shown(own[1][place])}; to match by place, pass an array"
            )
    return places


def _shown(name: bytes) -> str:
    return repr(name.decode(errors="replace"))
