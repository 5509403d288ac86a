"""A path to a text is read as the command line reads it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import tessera


@pytest.mark.filterwarnings("ignore:line 1 is read as a row")
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("400,500,650\n0,0,0\n1,0,0\n10,0,0\n11,0,0\n", {"header": True}),
        ("400,500,650\n0,0,0\n1,0,0\n10,0,0\n", {"header": False}),
        ("0,5\n1,25\n9,5\n9,75\n", {"decimal": ","}),
    ],
)
def test_predict_knows_the_layout_of_the_models_input(tmp_path, text, options):
    path = tmp_path / "x.csv"
    path.write_text(text)
    model = pickle.loads(pickle.dumps(tessera.kmeans(tessera.Files(path, **options), 2)))
    assert len(model.labels) == 4
    assert_array_equal(tessera.predict(path, model), model.labels)


def test_a_saved_frame_of_booleans_gives_the_frames_model(tmp_path):
    frame = pd.get_dummies(pd.DataFrame({"x": [0, 0.1, 0, 0.1], "kind": list("aabb")}))
    frame.to_csv(tmp_path / "x.csv", index=False)
    assert_array_equal(
        tessera.kmeans(tmp_path / "x.csv", 2).centers, tessera.kmeans(frame.astype(float), 2).centers
    )


def test_refusals_name_the_cause_and_pythons_option(tmp_path):
    (tmp_path / "bands.csv").write_text("400.5,410.2,425.0\n0.1,0.2,0.3\n0.3,0.2,0.4\n")
    with pytest.raises(OSError, match=r"Files\(header=True\) or Files\(header=False\)"):
        tessera.kmeans(tmp_path / "bands.csv", 2)
    np.savez(tmp_path / "x.npz", np.eye(3))
    with pytest.raises(OSError, match=r"NumPy's \.npz"):
        tessera.kmeans(tmp_path / "x.npz", 2)
    np.save(tmp_path / "t.npy", 1700000000000000000 + np.array([0, 1, 100, 101]))
    with pytest.raises(ValueError, match="row 1, column 0: float64 cannot hold all digits"):
        tessera.kmeans(tmp_path / "t.npy", 2)
