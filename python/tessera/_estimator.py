"""scikit-learn's interface over the plain functions."""

import warnings
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._clustering import Model, Options, Progress, all_distances, kmeans, partial_fit, predict
from ._inputs import Execution, is_files, is_sparse
from ._names import Columns, columns_named, columns_of, matched
from ._values import is_foreign, refuse_rounding, unmasked

if TYPE_CHECKING:
    from typing_extensions import Self

_ALIASES = {"cluster_centers_": "centers", "labels_": "labels"}


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """A drop-in for `sklearn.cluster.KMeans`, which also takes GPU arrays, paths and `Files`.

    The parameters up to `algorithm` are scikit-learn's, but `tol` is the share of the rows that may still
    change label. `copy_x` and `algorithm` have no effect: the input is never changed, and labels are exact.
    With `max_clusters`, each k from `n_clusters` up to it is fitted, and the best by silhouette is kept.
    The others are the options of `tessera.kmeans`.

    A fit sets `cluster_centers_`, `labels_`, `inertia_`, `n_iter_`, `n_features_in_`, `feature_names_in_`
    for a DataFrame, and `model_`, the whole `tessera.Model`.
    """

    model_: Model

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-3,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        max_clusters: int | None = None,
        method: str = "lloyd",
        refine: bool = True,
        metric: str = "euclidean",
        standardize: bool = False,
        device: str = "auto",
        threads: int = 0,
        memory: int = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.max_clusters = max_clusters
        self.method = method
        self.refine = refine
        self.metric = metric
        self.standardize = standardize
        self.device = device
        self.threads = threads
        self.memory = memory

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "Self":
        """Clusters the rows of X."""
        data = self._checked(X, reset=True)
        k = self.n_clusters if self.max_clusters is None else range(self.n_clusters, self.max_clusters + 1)
        weights, columns = _weights(sample_weight), columns_of(X)
        fits = (kmeans(data, k, weights=weights, **options) for options in self._starts(data, columns))
        self._adopt(min(fits, key=lambda model: model.inertia), columns)
        if (found := np.count_nonzero(self.model_.sizes)) < len(self.cluster_centers_):
            message = (
                f"Number of distinct clusters ({found}) found smaller than n_clusters "
                f"({len(self.cluster_centers_)}). Possibly due to duplicate points in X."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "Self":
        """Takes in more rows. `labels_` and `inertia_` are then those of X."""
        model = self._current() if self.__sklearn_is_fitted__() else None
        if model is None and self.max_clusters is not None:
            raise ValueError(f"max_clusters is {self.max_clusters}, but only fit can choose k")
        data = self._checked(X, reset=model is None)
        weights = _weights(sample_weight, may_be_zero=model is not None)
        columns = columns_of(X)
        options = self._starts(data, columns)[0]
        self._adopt(partial_fit(model, data, self.n_clusters, weights=weights, **options), columns)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> NDArray[np.int32]:
        """Fits, and returns `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fits, and returns `transform(X)`."""
        return self.fit(X, sample_weight=sample_weight)._distances(X)

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Each row's nearest center."""
        model = self._current()
        return predict(self._checked(X, reset=False), model, **self._how())

    def transform(self, X: Any) -> Any:
        """Each row's distance to every center. As in scikit-learn, Euclidean ones are not squared."""
        return self._distances(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of X."""
        model = self._current()
        data = self._checked(X, reset=False)
        distances = predict(data, model, distances=True, **self._how())[1]
        weights = _weights(sample_weight)
        if weights is not None:
            weights = np.full(len(distances), weights) if np.isscalar(weights) else weights
            weights = np.from_dlpack(weights, device="cpu") if is_foreign(weights) else weights
            if weights.shape != distances.shape or not np.all((weights >= 0) & (weights < np.inf)):
                raise ValueError(f"sample_weight must be {len(distances)} finite numbers, none below 0")
            distances *= weights.astype(np.float64)
        return -float(distances.sum())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _how(self) -> Execution:
        return {"device": self.device, "threads": self.threads, "memory": self.memory}

    def _starts(self, data: Any, columns: Columns | None) -> list[Options]:
        """The options of each call to the library: one, unless a function draws the centers."""
        if self.algorithm not in ("lloyd", "elkan"):
            raise ValueError(f"algorithm is {self.algorithm!r}, but must be 'lloyd' or 'elkan'")
        named = isinstance(self.init, str)
        starts = self.n_init
        if starts == "auto":
            starts = 10 if callable(self.init) or (named and self.init == "random") else 1
        if not isinstance(starts, Integral) or starts < 1:
            raise ValueError(f"n_init is {starts!r}, but must be 'auto' or a whole number from 1")
        options: Options = {
            "init": matched(self.init, columns, "init"),
            "method": self.method,
            "metric": self.metric,
            "refine": self.refine,
            "standardize": self.standardize,
            "seed": _seed(self.random_state),
            "restarts": int(starts) if named else 1,
            "max_iter": self.max_iter,
            "tol": self.tol,
            "on_progress": _show if self.verbose else None,
            **self._how(),
        }
        if not callable(self.init):
            return [options]
        random = check_random_state(self.random_state)
        return [
            {**options, "init": self.init(data, self.n_clusters, random_state=random)} for _ in range(starts)
        ]

    def _checked(self, X: Any, reset: bool) -> Any:
        """X for the library, which checks the values itself. A fit forgets the last one first."""
        if reset:
            self.__dict__.pop("model_", None)
        if is_files(X) or is_foreign(X):
            if reset:
                self.__dict__.pop("feature_names_in_", None)
            return X
        is_plain = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in "fiu"
        if (
            is_plain
            and not hasattr(self, "feature_names_in_")
            and (reset or X.shape[1] == self.n_features_in_)
        ):
            return X
        X = given = unmasked(X)
        # scikit-learn compares the names of frames, but knows nothing of a file's.
        if not reset and not hasattr(self, "feature_names_in_") and self.model_.columns and columns_of(X):
            given = matched(X, self.model_.columns)
            X = check_array(given, ensure_all_finite=False) if self.model_.columns.names else given
        data = validate_data(self, X, reset=reset, accept_sparse="csr", ensure_all_finite=is_sparse(X))
        if not is_sparse(data):
            refuse_rounding(given, data)
        return data

    def __getstate__(self) -> dict[str, Any]:
        # joblib stores an array once for each reference to it, so the model alone keeps these two.
        state = dict(super().__getstate__())
        for alias, name in _ALIASES.items():
            if self.__sklearn_is_fitted__() and state.get(alias) is getattr(self.model_, name):
                del state[alias]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if not self.__sklearn_is_fitted__():
            return
        for alias, name in _ALIASES.items():
            self.__dict__.setdefault(alias, getattr(self.model_, name))
        if self.model_.columns is None:  # 0.1.0 kept no frame's names there
            self.model_ = replace(self.model_, columns=columns_named(state.get("feature_names_in_")))

    def _adopt(self, model: Model, columns: Columns | None) -> None:
        self.model_ = replace(model, columns=columns) if columns and not model.columns else model
        self.cluster_centers_ = model.centers
        self.labels_ = model.labels
        self.inertia_ = model.inertia
        self.n_iter_ = model.iterations
        self.n_features_in_ = model.centers.shape[1]

    def _current(self) -> Model:
        """The model, with any centers that the user has assigned since."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if self.cluster_centers_ is self.model_.centers:
            return self.model_
        return replace(self.model_, centers=self.cluster_centers_)

    def _distances(self, X: Any) -> Any:
        model = self._current()
        return all_distances(self._checked(X, reset=False), model, squared=False, **self._how())


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**63, dtype=np.uint64))


def _weights(given: Any, may_be_zero: bool = False) -> Any:
    if given is None or is_foreign(given) or isinstance(given, int | float | np.number):
        return given
    weights = np.asarray(unmasked(given), dtype=np.float64)
    if not (may_be_zero or weights.any()):
        raise ValueError("sample_weight: every weight is zero")
    return weights


def _show(progress: Progress) -> None:
    if progress.stage == "iterating":
        print(f"k {progress.k}, iteration {progress.done}: {progress.moved} rows changed label")
