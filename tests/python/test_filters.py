import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_array_max_ulp
from scipy import ndimage

import tessera

IMAGE = np.random.default_rng(4).integers(0, 256, (23, 31, 3), dtype=np.uint8)
DISK = np.hypot(*np.mgrid[-3:4, -3:4]) <= 3


@pytest.mark.parametrize("name", ["median_filter", "minimum_filter", "maximum_filter"])
@pytest.mark.parametrize("mode", ["reflect", "mirror", "nearest", "wrap", "constant"])
def test_rank_filters_are_scipys(name, mode):
    ours, theirs = getattr(tessera, name), getattr(ndimage, name)
    found = ours(IMAGE, disk=3, mode=mode, cval=7, axes=(0, -2))
    assert_array_equal(found, theirs(IMAGE, footprint=DISK[..., None], mode=mode, cval=7), strict=True)
    plane = IMAGE[::-1, :, 0].T
    assert_array_equal(ours(plane, (4, 5), mode=mode), theirs(plane, (4, 5), mode=mode))


def test_linear_filters_are_scipys():
    plane = IMAGE[..., 0].astype(float)
    weights = [[1, 2, 0], [0, -1, 3], [5, 0, 0]]
    assert_allclose(tessera.mean_filter(plane, 5), ndimage.uniform_filter(plane, 5))
    assert_allclose(tessera.gaussian_filter(plane, 1.5), ndimage.gaussian_filter(plane, 1.5))
    assert_array_equal(tessera.convolve(IMAGE[..., 0], weights), ndimage.convolve(plane, weights))


def test_integers_neither_truncate_nor_wrap():
    assert tessera.mean_filter(np.repeat(np.uint8([0, 1, 0]), 7), 7)[10] == 1
    assert list(tessera.convolve(np.uint8([0, 0, 100, 0, 0]), [1, -2, 1])) == [0, 100, -200, 100, 0]
    assert (tessera.gaussian_filter(np.full((9, 9), 255, np.uint8), 1.5) == 255).all()


@pytest.mark.parametrize("dtype", [np.bool_, np.int8, np.int16, np.int32, np.uint32, np.int64])
def test_convolve_takes_any_integers(dtype):
    image = np.array([[1, 2], [3, 2**24 + 1]]).astype(dtype)
    assert_array_equal(
        tessera.convolve(image, [[1.0, -2.0]]), ndimage.convolve(image.astype(float), [[1, -2]])
    )


def test_float32_averages_round_as_scipys_float64():
    plane = IMAGE[..., 0] / np.float32(255)
    exact = plane.astype(float)
    assert_array_max_ulp(tessera.mean_filter(plane, 9), ndimage.uniform_filter(exact, 9).astype("f4"))
    assert_array_max_ulp(tessera.gaussian_filter(plane, 2), ndimage.gaussian_filter(exact, 2).astype("f4"), 8)
    assert (tessera.gaussian_filter(np.ones((9, 9), "f4"), 2) == 1).all()


def test_a_volume_without_axes_gets_a_warning():
    with pytest.warns(UserWarning, match="SciPy filters along all") as warned:
        assumed = tessera.median_filter(IMAGE, 3)
    assert warned[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_array_equal(assumed, tessera.median_filter(IMAGE, 3, axes=(-2, -1)))


def test_bad_windows_are_refused():
    with pytest.raises(TypeError, match="either size"):
        tessera.median_filter(IMAGE)
    with pytest.raises(TypeError, match=r"size is 2\.5"):
        tessera.median_filter(IMAGE, 2.5)
    with pytest.raises(ValueError, match="a height and a width"):
        tessera.median_filter(IMAGE, (3, 3, 3))
    with pytest.raises(ValueError, match="255"):
        tessera.median_filter(IMAGE, 1001)
    with pytest.raises(ValueError, match="int64"):
        tessera.mean_filter(IMAGE.astype(np.int64), 3)
