"""What features.py times. It runs in a scratch folder, where a feature's data is saved as x.npy."""

from collections.abc import Callable
from typing import NamedTuple

from datasets import Rows

Call = Callable[[Rows], object]


class Feature(NamedTuple):
    name: str
    data: Rows
    python: Call | None
    peer_name: str
    peer: Call
    command: str = ""  # the arguments of tessera
    library: str = ""  # those of feature_benchmark; a Python call that returns a model times itself
