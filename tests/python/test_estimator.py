import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import tessera
from tessera import KMeans

# scikit-learn excuses its own KMeans from these too.
DRAWS_BY_ROW = "seeding draws by row number, so repeating a row is not the same draw as weighing it"
EXCEPTIONS = {f"check_sample_weight_equivalence_on_{kind}_data": DRAWS_BY_ROW for kind in ("dense", "sparse")}


def test_check_estimator():
    estimator_checks.check_estimator(KMeans(), expected_failed_checks=EXCEPTIONS)


@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform_pandas",
    ],
)
@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_checks_of_feature_names(check):
    getattr(estimator_checks, check)("KMeans", KMeans(3))


def test_it_has_each_parameter_of_scikit_learns():
    assert cluster.KMeans().get_params().keys() <= KMeans().get_params().keys()


def test_it_agrees_with_scikit_learn_from_the_same_start():
    random = np.random.default_rng(3)
    points, weights = random.normal(size=(500, 4)), random.random(500)
    ours, theirs = (
        kind(7, init=points[:7], tol=0).fit(points, sample_weight=weights)
        for kind in (KMeans, cluster.KMeans)
    )
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert_allclose(ours.inertia_, theirs.inertia_)
    assert_allclose(ours.transform(points), theirs.transform(points))
    assert_allclose(ours.score(points, sample_weight=weights), theirs.score(points, sample_weight=weights))


def test_a_weight_counts_as_repeated_rows(points):
    weights = np.arange(len(points)) % 3
    start = KMeans(6, init=points[1:7], tol=0)
    repeated = clone(start).fit(np.repeat(points, weights, axis=0))
    assert_array_equal(start.fit(points, sample_weight=weights).cluster_centers_, repeated.cluster_centers_)


def test_pipeline_and_grid_search(points):
    pipeline = make_pipeline(StandardScaler(), KMeans(random_state=0))
    search = GridSearchCV(pipeline, {"kmeans__n_clusters": [2, 6]}, cv=3, n_jobs=2).fit(points)
    assert search.best_params_ == {"kmeans__n_clusters": 6}
    assert len(set(zip(search.predict(points), points[:, 0] // 20, strict=True))) == 6


@pytest.mark.parametrize("method", ["lloyd", "minibatch", "bisecting"])
def test_a_whole_number_is_the_librarys_seed(points, method):
    fitted = KMeans(9, random_state=5, n_init=2, method=method).fit(points)
    expected = tessera.kmeans(points, 9, seed=5, restarts=2, method=method)
    assert_array_equal(fitted.cluster_centers_, expected.centers)


def test_a_function_may_draw_the_centers(points):
    starts = iter([points[:2], [[0] * 5, [100] * 5]])
    fitted = KMeans(2, init=lambda X, k, random_state: next(starts), n_init=2, max_iter=0).fit(points)
    assert fitted.inertia_ == min(
        tessera.predict(points, each, distances=True)[1].sum() for each in (points[:2], [[0] * 5, [100] * 5])
    )


def test_options_survive_a_pickle(points):
    frame = pd.DataFrame(points, columns=list("abcde"))
    fitted = pickle.loads(pickle.dumps(KMeans(3, max_clusters=8, standardize=True).fit(frame)))
    assert fitted.transform(frame).shape == (300, 6)
    assert_array_equal(fitted.predict(frame), fitted.labels_)
    assert fitted.partial_fit(frame).model_.weights.sum() == 600


def test_assigned_centers_are_used(points):
    fitted = KMeans(2, random_state=0).fit(points)
    fitted.cluster_centers_ = fitted.cluster_centers_[::-1]
    assert_array_equal(fitted.predict(points), 1 - fitted.labels_)


def test_too_few_distinct_rows_warn():
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(1\)"):
        KMeans(3).fit(np.ones((5, 2)))


def test_a_failed_fit_leaves_no_stale_model(points):
    fitted = KMeans(2).fit(points)
    with pytest.raises(ValueError, match="row 0, column 0"):
        fitted.fit(np.full((4, 2), np.nan))
    with pytest.raises(NotFittedError):
        fitted.predict(points)
