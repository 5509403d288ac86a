"""The pickles of release 0.1.0 still load, whole. tests/stored/README.md says how they were made."""

import dataclasses
import pickle
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal
from sklearn.base import clone

import tessera

STORED = Path(__file__).parents[1] / "stored/0.1.0"
POINTS = STORED / "points.csv"


def load(name):
    return pickle.loads((STORED / name).read_bytes())


def assert_same_fields(stored, fresh):
    for field in dataclasses.fields(fresh):
        if field.name not in ("seconds", "parts"):  # 0.1.0 listed no parts
            assert_equal(getattr(stored, field.name), getattr(fresh, field.name), err_msg=field.name)


@pytest.mark.filterwarnings("ignore:left out as text")
def test_a_model():
    model = load("model.pickle")
    options = {"standardize": True, "record_errors": True, "seed": 7, "device": "cpu"}
    assert model.inertia == 134.20095697930338
    assert model.parts == ()
    assert_same_fields(model, tessera.kmeans(POINTS, range(2, 5), **options))
    assert_array_equal(tessera.predict(POINTS, model), model.labels)
    assert tessera.partial_fit(model, POINTS).weights.sum() > model.weights.sum()


def test_an_estimator():
    estimator, frame = load("estimator.pickle"), pd.read_csv(POINTS).drop(columns="kind")
    fresh = clone(estimator).fit(frame)
    assert list(estimator.feature_names_in_) == ["width", "height", "mass"]
    assert vars(estimator).keys() == vars(fresh).keys()
    assert_same_fields(estimator.model_, fresh.model_)
    assert_array_equal(estimator.cluster_centers_, fresh.cluster_centers_)
    assert_array_equal(estimator.predict(frame), estimator.labels_)
