"""An error names Python's own options and the true place, and has that place as attributes."""

import pickle

import numpy as np
import pytest

import tessera


def refusal(call, *arguments, **options):
    with pytest.raises((ValueError, OSError)) as caught:
        call(*arguments, **options)
    return caught.value


def fields(error):
    return error.code, error.argument, error.row, error.column, error.file


@pytest.fixture
def csv(tmp_path):
    def save(text):
        (tmp_path / "x.csv").write_text(text)
        return str(tmp_path / "x.csv")

    return save


def test_advice_names_the_options_of_files(csv):
    text = str(refusal(tessera.kmeans, tessera.Files(csv("a,a,b\n1,2,3\n"), columns=["a"]), 1))
    assert "give Files(columns=) by number" in text
    assert "Files(header=False)" in str(refusal(tessera.kmeans, csv("2019,2020\n1,2\n3,4\n"), 1))


def test_a_note_does_too(csv):
    with pytest.warns(UserWarning, match="with `tessera convert --drop-missing` it gets -1"):
        tessera.kmeans(csv("a,b\n1,2\n,\n3,4\n"), 1)


def test_a_cell_that_looks_like_a_flag_is_quoted_as_it_is(csv):
    assert "'x --header'" in str(refusal(tessera.kmeans, csv("a,b\n1,2\n3,4\n5,x --header\n"), 1))


@pytest.mark.filterwarnings("ignore:left out as text")
def test_a_value_is_traced_to_the_column_of_its_file(csv):
    path = csv("name,a,b\nq,1,2\nr,3,inf\n")
    error = refusal(tessera.kmeans, path, 1)
    assert str(error).startswith(f"{path}: row 1, column 2 ('b'): inf")
    assert fields(error) == ("not_finite", "points", 1, 2, path)
    assert fields(pickle.loads(pickle.dumps(error))) == fields(error)


@pytest.mark.parametrize("call", [tessera.predict, tessera.all_distances])
def test_a_late_row_has_its_true_number(tmp_path, call):
    rows = np.zeros((70000, 128), "f4")
    rows[69000, 5] = np.nan
    np.save(tmp_path / "x.npy", rows)
    error = refusal(call, tmp_path / "x.npy", rows[:1], device="cpu")
    assert "row 69000, column 5" in str(error)
    assert fields(error) == ("not_finite", "points", 69000, 5, str(tmp_path / "x.npy"))


def test_values_in_memory_have_a_place_too():
    rows = np.eye(3)
    spoilt = [[0, 0, 0], [0, np.nan, 0]]
    assert fields(refusal(tessera.kmeans, rows, init=spoilt)) == ("not_finite", "init", 1, 1, None)
    assert fields(refusal(tessera.kmeans, rows, 1, weights=[1, 1, -1]))[:3] == ("out_of_range", "weights", 2)
    for large in [[0.5, 2**53 + 1]], np.array([[0, 2**53 + 1]]):
        assert fields(refusal(tessera.kmeans, large, 1)) == ("out_of_range", None, 0, 1, None)
