"""Results at the edges of the number types, against scikit-learn and by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

import tessera


def test_standardizing_scales_noise_as_a_standard_scaler_does():
    rows = np.c_[[0, 1, 2, 3, 10, 11, 12, 13], [0.3] * 7 + [0.1 + 0.2]]
    model = tessera.kmeans(rows, 2, standardize=True)
    assert_allclose(model.deviations, StandardScaler().fit(rows).scale_)
    assert list(model.sizes) == [4, 4]


def test_a_warm_start_takes_the_centers_in_input_units():
    rows = np.random.default_rng(0).normal(1000, 3, (200, 2))
    model = tessera.kmeans(rows, 4, standardize=True, tol=0)
    assert_array_equal(tessera.kmeans(rows, init=model.input_centers, standardize=True).labels, model.labels)
    with pytest.raises(ValueError, match="input_centers"):
        tessera.KMeans(4, init=model.centers, standardize=True).fit(rows)


def test_counts_choose_the_k_of_the_rows_that_they_stand_for():
    rows = np.array([[0.0], [1], [10], [20]])
    model = tessera.kmeans(rows, range(2, 4), weights=50)
    assert len(model.centers) == 3
    expected = silhouette_score(np.repeat(rows, 50, axis=0), np.repeat(model.labels, 50))
    assert model.tried[1].silhouette == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e20, 1e-25])
def test_transform_gives_distances_whose_squares_leave_float32(unit):
    rows = np.float32([[0], [1], [10], [11]]) * np.float32(unit)
    estimator = tessera.KMeans(2).fit(rows)
    assert_array_equal(estimator.transform(rows), abs(rows - estimator.cluster_centers_.T), strict=True)


def test_a_later_piece_without_weight_leaves_the_centers():
    estimator = tessera.KMeans(2).partial_fit([[0.0], [1], [10], [11]])
    before = estimator.cluster_centers_
    estimator.partial_fit([[3.0], [99]], sample_weight=[0, 0])
    assert_array_equal(estimator.cluster_centers_, before)
    assert_array_equal(before[estimator.labels_], [[0.5], [10.5]])
