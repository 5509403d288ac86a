"""k-means as plain functions."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import EXECUTION, Execution, Part, as_parts, as_rows, with_defaults
from ._names import Columns, columns_of, matched
from ._values import as_tensor

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PICKLE_FORMAT = 2


class Progress(NamedTuple):
    stage: Literal["seeding", "iterating"]
    k: int
    restart: int
    done: int  # centers chosen, or iterations run
    total: int
    moved: int  # rows that changed label in the last iteration


class Scores(NamedTuple):
    """How well one k fits. The suggested k has the highest silhouette."""

    k: int
    inertia: float
    silhouette: float
    davies_bouldin: float


@dataclass(frozen=True, eq=False)
class Model:
    """The result of a fit. With `standardize`, centers and inertia are in the new units."""

    centers: NDArray[np.floating[Any]] = field(repr=False)
    labels: NDArray[np.int32] = field(repr=False)
    sizes: NDArray[np.int64]
    inertia: float  # the weighted sum of the rows' distances to their centers
    iterations: int
    converged: bool
    metric: str
    device: str
    seconds: float  # spent in the library
    weights: NDArray[np.float64] = field(repr=False)  # of each cluster
    means: NDArray[np.float64] = field(repr=False)  # of the columns; empty without `standardize`
    deviations: NDArray[np.float64] = field(repr=False)
    errors: NDArray[np.float64] = field(repr=False)  # with `record_errors`: the inertia at each iteration
    tried: list[Scores] = field(repr=False)  # for a range of k
    columns: Columns | None = field(default=None, repr=False)  # those of a file or a frame
    parts: tuple[Part, ...] = field(default=(), repr=False)  # the files whose rows `labels` follows

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "format_version": _PICKLE_FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if (version := vars(self).pop("format_version", 0)) > _PICKLE_FORMAT:
            raise ValueError(
                f"the pickled model has format {version}, which needs a tessera after {_core.version}"
            )
        if self.columns:  # Formats before 2 hold a plain tuple.
            vars(self)["columns"] = Columns(*self.columns)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a folder that `load`, C++ and `tessera predict` read. Its files change in one step."""
        _core.save(path, {**vars(self), "centers": as_tensor(self.centers)})

    @property
    def input_centers(self) -> NDArray[np.floating[Any]]:
        """The centers in the rows' own units, as `init` takes them."""
        return self.centers * self.deviations + self.means if len(self.means) else self.centers


class Options(Execution, total=False):
    init: Any  # "k-means++", "k-means||", "random", or an array of centers
    method: str  # "lloyd", "minibatch" or "bisecting"
    metric: str  # "euclidean", "cosine", "manhattan", "chebyshev", "minkowski" or "tanimoto"
    refine: bool
    standardize: bool
    seed: int
    restarts: int
    max_iter: int
    tol: float  # the share of the rows that may still change label
    passes: float  # for "minibatch"; 0 chooses
    record_errors: bool
    on_progress: Callable[[Progress], object] | None  # what it raises ends the fit


_OPTIONS: dict[str, Any] = {**_core.default_options, "on_progress": None, **EXECUTION}


def _settings(k: int | range, given: Options) -> dict[str, Any]:
    settings = {**with_defaults(_OPTIONS, given), "k": k, "last_k": 0, "centers": None}
    if isinstance(k, range):
        if not k or k.step != 1:
            raise ValueError(f"k is {k}, but must hold consecutive numbers")
        settings.update(k=k[0], last_k=k[-1])
    if watcher := settings["on_progress"]:
        settings["on_progress"] = lambda *news: watcher(Progress(*news))
    return settings


def _fitting(
    data: Any, weights: Any, settings: dict[str, Any], like: Columns | None = None
) -> tuple[_core.Rows, Columns | None]:
    """The rows and their columns. Centers given as `init` go into `settings`, in the order of those."""
    rows = as_rows(data, settings, weights, like)
    columns = like or (Columns(*own) if (own := rows.columns) else columns_of(data))
    if not isinstance(settings["init"], str):
        settings.update(centers=as_tensor(matched(settings["init"], columns, "init")), init=_OPTIONS["init"])
    return rows, columns


def _model(fields: dict[str, Any], parts: Any, columns: Columns | None) -> Model:
    fields["tried"] = [Scores(*each) for each in fields["tried"]]
    return Model(**fields, columns=columns, parts=as_parts(parts))


def load(path: str | os.PathLike[str]) -> Model:
    """The model in a folder that `Model.save`, C++ or `tessera kmeans` wrote."""
    fields, columns, parts = _core.load(path)
    return _model(fields, parts, Columns(*columns) if columns else None)


def kmeans(data: Any, k: int | range = 0, *, weights: Any = None, **options: "Unpack[Options]") -> Model:
    """Clusters the rows of an array, a sparse matrix, a DataFrame, a path or `Files`.

    For a range of k, each is fitted and scored, and the suggested one is returned. With centers as `init`,
    k may be left out.
    """
    settings = _settings(k, options)
    rows, columns = _fitting(data, weights, settings)
    return _model(_core.kmeans(rows, settings), rows.parts, columns)


def kmeans_batched(
    problems: Iterable[Any], k: int | range = 0, *, weights: Any = None, **options: "Unpack[Options]"
) -> list[Model]:
    """What `kmeans` gives for each of many small dense arrays, such as the planes of a 3-D one.

    `weights`, and centers as `init`, have one entry for each problem.
    """
    if options.get("on_progress"):
        raise ValueError("on_progress cannot serve several problems")
    arrays = list(problems)
    init = options.get("init", _OPTIONS["init"])
    starts = [init] * len(arrays) if isinstance(init, str) else list(init)
    weights = [None] * len(arrays) if weights is None else list(weights)
    if not len(arrays) == len(starts) == len(weights):
        raise ValueError(f"weights and init must have one entry for each of the {len(arrays)} problems")
    settings = [_settings(k, {**options, "init": start}) for start in starts]
    inputs = [_fitting(*each) for each in zip(arrays, weights, settings, strict=True)]
    fits = _core.kmeans_batched([rows for rows, _ in inputs], settings)
    return [_model(fit, rows.parts, columns) for fit, (rows, columns) in zip(fits, inputs, strict=True)]


def partial_fit(
    model: Model | None, data: Any, k: int = 0, *, weights: Any = None, **options: "Unpack[Options]"
) -> Model:
    """A new model that has also seen these rows. Only the first call, with `None`, needs k and options."""
    settings = _settings(k, options)
    rows, columns = _fitting(data, weights, settings, model.columns if model else None)
    return _model(_core.partial_fit(rows, vars(model) if model else {}, settings), rows.parts, columns)


def _measuring(data: Any, model: Any, metric: str | None, how: Execution) -> tuple[Any, Any, Any]:
    settings = with_defaults(EXECUTION, how)
    if isinstance(model, Model):
        if metric not in (None, model.metric):
            raise ValueError(f"the metric is {metric!r}, but the model's is {model.metric!r}")
        fields = {**vars(model), "centers": as_tensor(model.centers)}
    else:
        fields = {
            "centers": as_tensor(model),
            "metric": metric or _OPTIONS["metric"],
            "columns": columns_of(model),
        }
    return as_rows(data, settings, like=fields["columns"]), fields, settings


@overload
def predict(
    data: Any,
    model: Any,
    *,
    distances: Literal[False] = False,
    metric: str | None = None,
    **how: "Unpack[Execution]",
) -> NDArray[np.int32]: ...
@overload
def predict(
    data: Any, model: Any, *, distances: Literal[True], metric: str | None = None, **how: "Unpack[Execution]"
) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
def predict(
    data: Any, model: Any, *, distances: bool = False, metric: str | None = None, **how: "Unpack[Execution]"
) -> Any:
    """Each row's nearest center, and if wanted its distance. `model` is a `Model` or an array of centers."""
    rows, fields, settings = _measuring(data, model, metric, how)
    labels, lengths = _core.predict(rows, fields, bool(distances), settings)
    return (labels, lengths) if distances else labels


def all_distances(
    data: Any, model: Any, *, metric: str | None = None, squared: bool = True, **how: "Unpack[Execution]"
) -> NDArray[np.floating[Any]]:
    """Each row's distance to every center, on the CPU. Euclidean distances are squared by default."""
    return _core.all_distances(*_measuring(data, model, metric, how), bool(squared))
