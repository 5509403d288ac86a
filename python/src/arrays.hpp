// Between DLPack tensors and tessera's arrays.
#pragma once
#include <memory>
#include <vector>

#include <nanobind/ndarray.h>
#include <tessera/array/array.hpp>

#include "arguments.hpp"

namespace tessera::python {

using tensor = nb::ndarray<nb::ro>;
using numpy_array = nb::ndarray<nb::numpy>;

/// A view of `values`, which must outlive it. Throws `input_error` for another type or device than tessera's.
any_array view_of(const tensor& values, int threads = 0);

/// The same values as a matrix that `kmeans` takes. They are copied only if their type or layout forbids it.
any_array points_of(const tensor& values, int threads = 0);

matrix_view as_matrix(const any_array& values);

/// An object with `__dlpack__`, which shares the elements.
nb::ndarray<nb::array_api> to_dlpack(const any_array& values);

nb::dlpack::dtype dlpack_type(dtype type);

/// Gives `value` to Python's garbage collector.
template <class T>
nb::capsule keep(std::unique_ptr<T> value) {
  nb::capsule owner(value.get(), [](void* kept) noexcept { delete static_cast<T*>(kept); });
  value.release();  // NOLINT(bugprone-unused-return-value): the capsule has it
  return owner;
}

numpy_array to_numpy(matrix values);

template <element T>
numpy_array to_numpy(std::vector<T> values) {
  auto kept = std::make_unique<std::vector<T>>(std::move(values));
  std::vector<T>& held = *kept;
  return {held.data(), {held.size()}, keep(std::move(kept)), {}, dlpack_type(dtype_of<T>)};
}

}  // namespace tessera::python
