"""Device arrays, made with the CUDA runtime alone, as CuPy or PyTorch would hand them over."""

import ctypes
import os

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tessera

pytestmark = pytest.mark.skipif(
    not tessera.gpus() and os.getenv("TESSERA_REQUIRE_GPU") != "1", reason="no GPU"
)
address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
CUDA, INFERRED_DIRECTION = 2, 4


class TensorHead(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("device_type", ctypes.c_int), ("device_id", ctypes.c_int)]


def head_of(capsule):
    return TensorHead.from_address(address_in(capsule, b"dltensor"))


def copy(to, source, size):
    runtime = ctypes.CDLL(tessera._core.__file__)
    assert (
        runtime.cudaMemcpy(
            ctypes.c_void_p(to), ctypes.c_void_p(source), ctypes.c_size_t(size), INFERRED_DIRECTION
        )
        == 0
    )


def current_gpu():
    ordinal = ctypes.c_int()
    assert ctypes.CDLL(tessera._core.__file__).cudaGetDevice(ctypes.byref(ordinal)) == 0
    return ordinal.value


class OnGpu:
    """A dense array's copy on a GPU, which borrows NumPy's description of it."""

    def __init__(self, array, gpu=0):
        self.array, self.ndim, self.address = array, array.ndim, ctypes.c_void_p()
        self.gpu, runtime = gpu, ctypes.CDLL(tessera._core.__file__)
        assert runtime.cudaSetDevice(gpu) == 0
        assert runtime.cudaMalloc(ctypes.byref(self.address), ctypes.c_size_t(array.nbytes)) == 0
        assert runtime.cudaSetDevice(0) == 0
        copy(self.address.value, array.ctypes.data, array.nbytes)

    def __dlpack_device__(self):
        return CUDA, self.gpu

    def __dlpack__(self, stream):
        assert stream == 1
        if current_gpu() != self.gpu:
            raise BufferError("as in PyTorch, the array's GPU must be current")
        capsule = self.array.__dlpack__()
        head = head_of(capsule)
        head.data, head.device_type, head.device_id = self.address, CUDA, self.gpu
        return capsule


@pytest.mark.parametrize("layout", [np.float16, np.int32, np.asfortranarray])
def test_device_rows_give_the_hosts_bits(points, layout):
    data, weights = layout(points[:60]), np.arange(60, dtype=np.float32)
    expected = tessera.kmeans(data, init=data[:3], weights=weights, device="cpu")
    found = tessera.kmeans(OnGpu(data), init=OnGpu(data[:3].copy()), weights=OnGpu(weights))
    assert found.device == "cuda:0"
    assert_array_equal(found.centers, expected.centers)
    assert_array_equal(tessera.predict(OnGpu(data), found), expected.labels)
    assert_array_equal(tessera.predict(OnGpu(data), found, device="cpu"), expected.labels)
    assert_array_equal(tessera.all_distances(OnGpu(data), found), tessera.all_distances(data, found))


def test_the_estimator_takes_device_rows(points):
    fitted = tessera.KMeans(3, init=points[:3]).fit(OnGpu(points[:60]))
    assert fitted.score(OnGpu(points[:60])) == pytest.approx(-fitted.inertia_)


def test_a_filters_result_stays_where_the_image_is(points):
    expected = tessera.median_filter(points, 3)
    assert_array_equal(tessera.median_filter(points, 3, device="cuda:0"), expected)
    result = tessera.median_filter(OnGpu(points), 3)
    assert result.__dlpack_device__() == (CUDA, 0)
    capsule, found = result.__dlpack__(), np.empty_like(points)
    copy(found.ctypes.data, head_of(capsule).data, found.nbytes)
    assert_array_equal(found, expected)


@pytest.mark.skipif(len(tessera.gpus()) < 2, reason="needs two GPUs")
def test_an_array_may_lie_on_another_gpu_than_the_current(points):
    found = tessera.kmeans(OnGpu(points[:60], gpu=1), init=points[:3])
    assert (found.device, current_gpu()) == ("cuda:1", 0)
    assert_array_equal(found.labels, tessera.kmeans(points[:60], init=points[:3], device="cpu").labels)


def test_a_filters_result_outlives_a_reader_on_another_stream(points):
    runtime, stream, non_blocking = ctypes.CDLL(tessera._core.__file__), ctypes.c_void_p(), 1
    assert runtime.cudaStreamCreateWithFlags(ctypes.byref(stream), non_blocking) == 0
    image, target, found = OnGpu(points), OnGpu(np.zeros_like(points)), np.empty_like(points)
    capsule = tessera.mean_filter(image, 3).__dlpack__()
    source, size = ctypes.c_void_p(head_of(capsule).data), ctypes.c_size_t(points.nbytes)
    assert runtime.cudaMemcpyAsync(target.address, source, size, INFERRED_DIRECTION, stream) == 0
    del capsule
    tessera.maximum_filter(image, 3)  # would take the freed memory

    assert runtime.cudaStreamSynchronize(stream) == 0
    copy(found.ctypes.data, target.address.value, found.nbytes)
    assert_array_equal(found, tessera.mean_filter(points, 3))


def test_check_covers_every_gpu():
    report = tessera.check()
    assert report, str(report)
    assert {f"cuda:{gpu}" for gpu in range(len(tessera.gpus()))} < {each.device for each in report.results}
    assert any(each.kernel for each in report.results)
