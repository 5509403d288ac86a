import _thread
import pickle
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

import tessera


def assert_same(found, expected):
    assert_array_equal(found.centers, expected.centers)
    assert_array_equal(found.labels, expected.labels)
    assert found.inertia == expected.inertia


class Foreign:
    """An array that speaks only DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def unaligned(array):
    records = np.zeros(array.shape, dtype=[("pad", "u1"), ("value", "f8")])
    records["value"] = array
    return records["value"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "padded": lambda x: np.hstack([x, x])[:, : x.shape[1]],
    "every other column": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "big-endian": lambda x: x.astype(">f8"),
    "unaligned": unaligned,
    "int64": lambda x: x.astype(np.int64),
    "uint32, fortran": lambda x: np.asfortranarray(x, np.uint32),
    "long double": lambda x: x.astype(np.longdouble),
    "lists": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "dlpack": Foreign,
    "csr": sparse.csr_array,
    "coo": sparse.coo_matrix,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_changes_no_bit(points, layout):
    weights = np.arange(len(points)) % 3
    expected = tessera.kmeans(points, 6, weights=weights.astype(float))
    data = LAYOUTS[layout](points)
    assert_same(tessera.kmeans(data, 6, weights=weights), expected)
    assert_array_equal(tessera.predict(data, expected), expected.labels)
    assert_array_equal(tessera.all_distances(data, expected), tessera.all_distances(points, expected))


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "u1", "i1", "i2", "?"])
def test_labels_are_the_nearest_centers(points, dtype):
    data = (points % 2 if dtype == "?" else points).astype(dtype)
    model = tessera.kmeans(data, 6)
    table = cdist(data.astype(float), model.centers, "sqeuclidean")
    assert model.centers.dtype == ("f8" if dtype == "f8" else "f4")
    assert_allclose(table[np.arange(len(data)), model.labels], table.min(axis=1), rtol=1e-12)
    assert_allclose(model.inertia, table.min(axis=1).sum())
    assert_array_equal(model.sizes, np.bincount(model.labels))


@pytest.mark.parametrize(("metric", "scipys"), [("manhattan", "cityblock"), ("cosine", "cosine")])
def test_distances_follow_the_metric(points, metric, scipys):
    centers = points[:4] + 0.37
    table = cdist(points, centers, scipys)
    assert_allclose(tessera.all_distances(points, centers, metric=metric), table, atol=1e-12)
    assert_allclose(
        tessera.predict(points, centers, distances=True, metric=metric)[1], table.min(1), atol=1e-12
    )


def test_an_array_is_not_copied():
    program = """
import resource, numpy, tessera
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
data = numpy.ones((100_000, 201))[:, :200]
before = peak()
tessera.kmeans(data, init=data[:1], max_iter=1, device="cpu")
assert peak() - before < data.nbytes / 2
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_importing_leaves_scikit_learn_alone():
    subprocess.run(
        [sys.executable, "-c", "import sys, tessera; assert 'sklearn' not in sys.modules"], check=True
    )


def test_long_input_is_labelled_in_pieces():
    random = np.random.default_rng(2)
    data = sparse.random(3000, 6000, density=1e-3, format="csr", random_state=random)
    centers = random.random((3, 6000)) / 100
    table = data.multiply(data).sum(axis=1).A - 2 * (data @ centers.T) + (centers**2).sum(axis=1)
    assert_array_equal(tessera.predict(data, centers), table.argmin(axis=1))
    assert_allclose(tessera.all_distances(data, centers), table)


def test_every_call_takes_a_binary_file(points, tmp_path):
    path = tmp_path / "points.npy"
    np.save(path, points)
    assert_same(tessera.partial_fit(None, path, 6), tessera.partial_fit(None, points, 6))
    assert_same(tessera.kmeans_batched([path], 6)[0], tessera.kmeans(points, 6))
    model = tessera.kmeans(path, 6, weights=2)
    assert_same(model, tessera.kmeans(points, 6, weights=np.full(300, 2.0)))
    assert_array_equal(tessera.predict(path, model, memory=1 << 20), model.labels)


def test_sparse_rows_keep_their_type(points):
    from scipy.sparse import csr_matrix

    pixels = np.abs(points).astype(np.uint8)
    assert_same(tessera.kmeans(csr_matrix(pixels), 6), tessera.kmeans(pixels, 6))


def test_advice_on_text_can_be_followed(tmp_path):
    path = tmp_path / "x.csv"
    path.write_text("1,234;5\n2,345;6\n")
    with pytest.raises(OSError, match=r"Files\(decimal=','\)"):
        tessera.kmeans(path, 1)
    assert tessera.kmeans(tessera.Files(path, decimal=",", skip_lines=1), 1).centers.tolist() == [[2.345, 6]]
    with pytest.raises(ValueError, match="the delimiter must be"):
        tessera.kmeans(tessera.Files(path, delimiter="2"), 1)


def test_files_are_streamed_and_keep_their_columns(points, tmp_path):
    frame = pd.DataFrame(points, columns=list("abcde")).assign(name="x")
    frame.to_csv(tmp_path / "all.csv", index=False)
    frame[list("edcba")].to_csv(tmp_path / "turned.csv", index=False)
    np.save(tmp_path / "front.npy", points[:100])
    np.save(tmp_path / "back.npy", points[100:])
    weights = np.arange(300.0)
    expected = tessera.kmeans(points, 6, weights=weights)

    parts = tessera.Files(tmp_path / "front.npy", tmp_path / "back.npy")
    assert_same(tessera.kmeans(parts, 6, weights=weights), expected)
    with pytest.warns(UserWarning, match="name"):
        model = tessera.kmeans(str(tmp_path / "all.csv"), 6, weights=weights)
    assert_same(model, expected)
    model = pickle.loads(pickle.dumps(model))
    assert_array_equal(tessera.predict(tmp_path / "turned.csv", model), expected.labels)
    chosen = tessera.Files(tmp_path / "all.csv", columns=["a", 1])
    assert_same(tessera.kmeans(chosen, 6), tessera.kmeans(points[:, :2], 6))


def test_a_batch_gives_each_problem_its_own_bits(points):
    planes, weights = points.reshape(3, 100, 5), np.arange(300).reshape(3, 100)
    for found, plane in zip(tessera.kmeans_batched(planes, 4, seed=2), planes, strict=True):
        assert_same(found, tessera.kmeans(plane, 4, seed=2))
    started = tessera.kmeans_batched(planes, init=planes[:, :3], weights=weights)
    assert_same(started[2], tessera.kmeans(planes[2], init=planes[2, :3], weights=weights[2]))
    assert tessera.kmeans_batched([], 4) == []


def test_a_range_of_k_finds_the_blobs(points):
    model = tessera.kmeans(points, range(4, 9))
    assert len(model.centers) == 6
    assert [each.k for each in model.tried] == [4, 5, 6, 7, 8]


def test_standardize_applies_to_later_rows(points):
    model = tessera.kmeans(points * [1, 1e3, 1, 1, 1], 6, standardize=True)
    assert_allclose(model.deviations[1], points[:, 1].std() * 1e3)
    assert_array_equal(tessera.predict(points * [1, 1e3, 1, 1, 1], model), model.labels)


def test_partial_fit_keeps_running_means(points):
    model = None
    for piece in np.split(points, 3):
        model = tessera.partial_fit(model, piece, 6)
    assert model.weights.sum() == len(points)
    assert_allclose(np.sort(model.centers, axis=0), np.sort(tessera.kmeans(points, 6).centers, axis=0))


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"k": 0}, ValueError, "k is 0"),
        ({"k": 2.5}, TypeError, "k is 2.5"),
        ({"k": range(2, 9, 2)}, ValueError, "consecutive"),
        ({"seed": -1}, TypeError, "seed is -1"),
        ({"metric": "l7"}, ValueError, "l7"),
        ({"init": "best"}, ValueError, "best"),
        ({"init": np.ones((2, 2))}, ValueError, "2 columns"),
        ({"iterations": 1}, TypeError, "no option 'iterations'"),
        ({"device": "cuda:63"}, RuntimeError, "cuda:63"),
        ({"weights": [1, 2]}, ValueError, "weights"),
        ({"data": np.ones(5)}, ValueError, "rows x columns"),
        ({"data": np.ones((0, 2))}, ValueError, "k is 2"),
        ({"data": np.ones((3, 2), complex)}, ValueError, "real numbers"),
        ({"data": [[1, 2], [3, np.nan]]}, ValueError, "row 1, column 1"),
        ({"data": np.ma.masked_equal(np.eye(3), 1)}, ValueError, "masked"),
        ({"data": "absent\udcff.npy"}, OSError, "absent"),
    ],
)
def test_bad_input_is_refused_by_name(points, change, error, words):
    with pytest.raises(error, match=words):
        tessera.kmeans(**{"data": points, "k": 2, **change})


def test_what_a_watcher_raises_ends_the_fit(points):
    with pytest.raises(ZeroDivisionError):
        tessera.kmeans(points, 6, on_progress=lambda progress: 1 / (progress.stage == "seeding"))


def test_another_thread_runs_and_can_interrupt(points):
    """The fit would take days. Only a thread that gets the GIL meanwhile can send the signal."""
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        tessera.kmeans(points, 50, restarts=2**31 - 1, device="cpu")


def test_check_is_false_after_any_failure():
    report = tessera.check("cpu")
    assert report
    assert "cpu       ok      medians" in str(report).splitlines()
    spoilt = tessera.CheckReport(
        [*report.results, tessera.CheckResult("cuda:0", "medians", "", "other bits")]
    )
    assert not spoilt
    assert str(spoilt).endswith("cuda:0    FAILED  medians: other bits")


def test_each_option_of_the_library_is_a_typed_keyword():
    own = {"on_progress", "device", "threads", "memory"}
    assert set(tessera._core.default_options) == set(tessera._clustering.Options.__annotations__) - own
    with pytest.raises(ValueError, match="max_iter is -1") as refusal:
        tessera.kmeans(np.eye(3), 2, max_iter=-1)
    assert (refusal.value.code, refusal.value.argument) == ("bad_option", "max_iter")


@pytest.mark.parametrize("call", [tessera.predict, tessera.all_distances])
def test_a_refusal_names_the_true_row_of_a_later_batch(call, tmp_path):
    points = np.zeros((70_000, 128), np.float32)
    points[69_000, 5] = np.nan
    np.save(tmp_path / "x.npy", points)
    for data, place in (points, "points"), (tmp_path / "x.npy", "x.npy"):
        with pytest.raises(ValueError, match=f"{place}: row 69000, column 5: nan") as refusal:
            call(data, points[:3], threads=1, device="cpu")
        assert (refusal.value.row, refusal.value.column) == (69_000, 5)
