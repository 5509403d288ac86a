"""Python reads and writes the program's model folder, and a pickle holds the labels once."""

import dataclasses
import json
import pickle
import shutil
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal

import tessera

STORED = Path(__file__).parents[1] / "stored/0.1.0"
POINTS = STORED / "points.csv"
FRAME = pd.read_csv(POINTS).drop(columns="kind")

pytestmark = pytest.mark.filterwarnings("ignore:left out as text")


@pytest.mark.parametrize("data", [POINTS, FRAME, FRAME.to_numpy("f4")], ids=["file", "frame", "array"])
def test_every_field_survives(tmp_path, data):
    options = {"metric": "cosine", "standardize": True, "record_errors": True}
    model = tessera.kmeans(data, range(1, 4), weights=np.linspace(0.1, 2, 120), **options)
    model.save(tmp_path / "model")
    loaded = tessera.load(str(tmp_path / "model"))
    for field in dataclasses.fields(model):
        assert_equal(getattr(loaded, field.name), getattr(model, field.name), err_msg=field.name)
    assert loaded.centers.dtype == model.centers.dtype
    assert_array_equal(tessera.predict(data, loaded), model.labels)
    assert_array_equal(tessera.partial_fit(loaded, data).centers, tessera.partial_fit(model, data).centers)


def test_the_programs_folder_loads_and_is_written_again(tmp_path):
    model = tessera.load(STORED / "model")
    assert model.columns.used == [0, 2, 3]
    assert_array_equal(model.weights, model.sizes)
    assert_array_equal(tessera.predict(FRAME.iloc[:, ::-1], model), model.labels)
    model.save(tmp_path)
    for name in "centers.npy", "centers-input-units.npy", "labels.npy":
        assert (tmp_path / name).read_bytes() == (STORED / "model" / name).read_bytes()
    old, new = (json.loads((each / "summary.json").read_text()) for each in (STORED / "model", tmp_path))
    assert {name for name in old if old[name] != new[name]} == {"method", "seed", "seconds"}


def test_the_programs_dtype_applies_to_files(tmp_path):
    summary = Path(shutil.copytree(STORED / "model", tmp_path / "model")) / "summary.json"
    summary.write_text(json.dumps({**json.loads(summary.read_text()), "converted_to": "float16"}))
    tessera.load(tmp_path / "model").save(tmp_path / "copy")
    model = tessera.load(tmp_path / "copy")
    assert_array_equal(
        tessera.all_distances(POINTS, model), tessera.all_distances(FRAME.to_numpy("f2"), model)
    )


def test_a_bad_folder_is_an_os_error(tmp_path):
    with pytest.raises(OSError, match=r"summary\.json"):
        tessera.load(tmp_path)
    with pytest.raises(OSError, match="cannot create the folder"):
        tessera.kmeans(FRAME, 2).save(POINTS)


@pytest.mark.parametrize("store", [pickle, joblib])
def test_an_estimator_stores_its_labels_once(tmp_path, store):
    fitted = tessera.KMeans(2, random_state=0).fit(np.arange(50000.0)[:, None])
    with open(tmp_path / "stored", "wb") as file:
        store.dump(fitted, file)
    assert (tmp_path / "stored").stat().st_size < 1.1 * fitted.labels_.nbytes
    with open(tmp_path / "stored", "rb") as file:
        loaded = store.load(file)
    assert vars(loaded).keys() == vars(fitted).keys()
    assert loaded.labels_ is loaded.model_.labels


def test_assigned_centers_survive_a_pickle():
    fitted = tessera.KMeans(2, random_state=0).fit(FRAME)
    fitted.cluster_centers_ = fitted.cluster_centers_[::-1]
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(FRAME), 1 - fitted.labels_)
