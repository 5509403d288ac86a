"""No column is mistaken for another, and no value changes on its way in."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import tessera

FRAME = pd.DataFrame({"a": [0, 1, 100, 101.0], "b": [100, 100, 0, 0.0]})
FITS = [lambda data: tessera.kmeans(data, 2), lambda data: tessera.KMeans(2).fit(data).model_]


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        path = tmp_path / ("".join(frame.columns) + ".csv")
        frame.to_csv(path, index=False)
        return path

    return save


@pytest.mark.parametrize("fit_on_file", [False, True])
@pytest.mark.parametrize("predict_on_file", [False, True])
def test_columns_are_matched_by_name(saved, fit_on_file, predict_on_file):
    first = saved(FRAME) if fit_on_file else FRAME
    other = FRAME.assign(c=[5, 900, 2, 70.5])[["b", "c", "a"]]
    other, lacking = (saved(each) if predict_on_file else each for each in (other, other[["b", "c"]]))

    model = tessera.kmeans(first, 2)
    assert_array_equal(tessera.predict(other, model), model.labels)
    assert_array_equal(tessera.all_distances(other, model), tessera.all_distances(FRAME.values, model))
    assert_array_equal(tessera.partial_fit(model, other).centers, model.centers)
    with pytest.raises(ValueError, match="no column 'a'"):
        tessera.predict(lacking, model)

    estimator = tessera.KMeans(2).fit(first)
    if fit_on_file or predict_on_file:
        assert_array_equal(estimator.predict(other), estimator.labels_)
        assert_array_equal(estimator.partial_fit(other).predict(other), estimator.labels_)
    else:
        with pytest.raises(ValueError, match="feature names"):
            estimator.predict(other)


@pytest.mark.parametrize("on_file", [False, True])
def test_centers_are_matched_by_name(saved, on_file):
    data = saved(FRAME) if on_file else FRAME
    centers = FRAME.iloc[[0, 3]][["b", "a"]]
    assert tessera.predict(data, centers).tolist() == [0, 0, 1, 1]
    assert tessera.kmeans(data, init=centers).labels.tolist() == [0, 0, 1, 1]
    assert tessera.KMeans(2, init=centers).fit(data).labels_.tolist() == [0, 0, 1, 1]
    assert tessera.kmeans_batched([data], init=[centers])[0].labels.tolist() == [0, 0, 1, 1]


def test_numbers_as_names_are_matched_but_the_default_ones_are_no_names(saved):
    years = FRAME.set_axis([2020, 2021], axis=1)
    estimator = tessera.KMeans(2).fit(years)
    assert_array_equal(estimator.predict(years[[2021, 2020]]), estimator.labels_)

    unnamed = pd.DataFrame(FRAME.values)
    model = tessera.kmeans(unnamed, 2)
    for same in FRAME, saved(FRAME), unnamed[[1, 0]]:
        assert_array_equal(tessera.predict(same, model), model.labels)


def test_a_name_that_stands_twice_is_refused():
    with pytest.raises(ValueError, match="several columns are named 'a'"):
        tessera.predict(FRAME[["b", "a", "a"]], tessera.kmeans(FRAME, 2))


class Variable:
    """Like a netCDF variable, it reads as a masked array."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("form", [lambda rows: rows, list, Variable])
def test_what_lies_under_a_mask_is_never_used(fit, form):
    rows = np.ma.masked_equal([[0.0], [1], [10], [11], [-9999]], -9999)
    with pytest.raises(ValueError, match="masked values, the first at row 4, column 0"):
        fit(form(rows))
    assert fit(form(rows[:4])).inertia == 1


def test_masked_weights_are_refused():
    weights = np.ma.masked_equal([1, 1, 9999, 1], 9999)
    with pytest.raises(ValueError, match="masked"):
        tessera.kmeans(FRAME, 2, weights=weights)
    with pytest.raises(ValueError, match="masked"):
        tessera.KMeans(2).fit(FRAME, sample_weight=weights)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize(
    "form",
    [
        lambda ids: ids[:, None],
        lambda ids: ids[:, None].astype("u8"),
        lambda ids: ids[:, None].astype(object),
        lambda ids: sparse.csr_array(ids[:, None]),
        lambda ids: [[each, 0.5] for each in ids.tolist()],
        lambda ids: pd.DataFrame({"id": ids, "x": 0.5}),
        lambda ids: pd.DataFrame({"id": pd.array(ids), "x": 0.5}),
    ],
)
def test_integers_keep_their_digits_or_are_refused(fit, form):
    with pytest.raises(ValueError, match=r"row 1, column 0.*float64 cannot hold 1700000000000000001"):
        fit(form(1_700_000_000_000_000_000 + np.array([0, 1, 100, 101])))
    assert fit(form(2**60 + 2**20 * np.array([0, 1, 100, 101]))).sizes.tolist() == [2, 2]


@pytest.mark.parametrize("column", [pd.array([0, None, 9]), [0, pd.Timestamp("2020-01-01"), 9], [0, "x", 9]])
def test_a_cell_that_is_no_number_is_named(column):
    with pytest.raises(ValueError, match="row 1, column 1"):
        tessera.kmeans(pd.DataFrame({"a": [0.0, 1, 2], "b": column}), 2)


def test_a_read_only_array_comes_through_dlpack(points):
    class Foreign:
        __dlpack__ = points.__dlpack__
        __dlpack_device__ = points.__dlpack_device__

    points.flags.writeable = False
    assert tessera.kmeans(Foreign(), 6).inertia == tessera.kmeans(points, 6).inertia


def test_a_pickle_of_a_later_format_is_refused():
    model = tessera.kmeans(FRAME, 2)
    assert vars(pickle.loads(pickle.dumps(model))).keys() == vars(model).keys()
    with pytest.raises(ValueError, match="format 3"):
        object.__new__(tessera.Model).__setstate__({**model.__getstate__(), "format_version": 3})
