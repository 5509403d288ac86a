#include "arrays.hpp"

#include <algorithm>
#include <cmath>

#include <tessera/array/launch.hpp>
#include <tessera/array/statistics.hpp>
#include <tessera/io.hpp>

#include "gil.hpp"

namespace tessera::python {
namespace {

using code = nb::dlpack::dtype_code;

dtype type_of(const tensor& values) {
  if (values.dtype() == nb::dtype<bool>()) return dtype::uint8;
  for (int index = 0; index < detail::dtype_count; ++index)
    if (const auto type = static_cast<dtype>(index); dlpack_type(type) == values.dtype()) return type;
  throw input_error("the elements must be integers, or real floats of 16 to 64 bits");
}

bool lies_on_host(const tensor& values) {
  const int kind = values.device_type();
  if (kind == nb::device::cpu::value || kind == nb::device::cuda_host::value) return true;
  if (kind != nb::device::cuda::value && kind != nb::device::cuda_managed::value)
    throw input_error("the array must lie on the CPU or on a CUDA GPU");
  if (list_gpus().empty())
    throw device_error("the array lies on a GPU, which this build of tessera cannot use");
  return false;
}

bool has_dense_rows(const any_array& values) {
  const dims& strides = values.strides();
  return values.is_contiguous() || (strides[1] == 1 && strides[0] >= values.shape()[1]);
}

/// Rows that differ only in the digits that float64 drops would fall into one cluster.
template <class T>
void refuse_rounding(const array<T>& points) {
  const auto is_small = [](T value) { return std::abs(static_cast<double>(value)) < 0x1p53; };
  if (points.size() == 0 || (is_small(maximum(points).item()) && is_small(minimum(points).item()))) return;
  const std::vector<T> values = points.to_vector();
  const auto rounded = std::ranges::find_if(values, [](T value) {
    return static_cast<__int128>(static_cast<double>(value)) != static_cast<__int128>(value);
  });
  if (rounded == values.end()) return;
  const auto [row, column] = std::div(rounded - values.begin(), points.shape()[1]);
  throw input_error(
      {{.code = errc::out_of_range, .row = row, .column = column},
       "row " + std::to_string(row) + ", column " + std::to_string(column)},
      "float64 cannot hold " + std::to_string(*rounded) + "; subtract an offset, or convert to floats");
}

/// DLPack does not tell on which streams a consumer has read the elements, so freeing them waits for all.
struct exported {
  any_array values;

  ~exported() {
    if (!values.how().device.is_cuda()) return;
    const without_gil unlocked;  // a stream may be waiting to call Python
    try {
      detail::wait_for_gpu(values.how().device);
    } catch (const device_error&) {  // NOLINT(bugprone-empty-catch): nothing runs in a dead context
    }
  }
};

}  // namespace

nb::dlpack::dtype dlpack_type(dtype type) {
  if (type == dtype::float16) return {static_cast<std::uint8_t>(code::Float), 16, 1};
  if (type == dtype::bfloat16) return {static_cast<std::uint8_t>(code::Bfloat), 16, 1};
  return visit(type, []<class T>(T) { return nb::dtype<T>(); });
}

any_array view_of(const tensor& values, int threads) {
  const dims shape(std::span(values.shape_ptr(), values.ndim()));
  const dims strides(std::span(values.stride_ptr(), values.ndim()));
  const bool on_host = lies_on_host(values);
  const execution how{.device = on_host ? device::cpu() : device{}, .threads = threads, .host_data = on_host};
  return visit(type_of(values), [&]<class T>(T) {
    return any_array(array<T>::wrap(static_cast<const T*>(values.data()), shape, strides, how));
  });
}

any_array points_of(const tensor& values, int threads) {
  any_array points = view_of(values, threads);
  if (points.rank() != 2)
    throw input_error("the shape is " + to_string(points.shape()) + ", but must be rows x columns");
  if (points.type() == dtype::int64) refuse_rounding(points.as<std::int64_t>());
  if (points.type() == dtype::uint64) refuse_rounding(points.as<std::uint64_t>());
  if (const dtype type = point_type_for(points.type()); type != points.type()) points = points.astype(type);
  return has_dense_rows(points) ? points : points.contiguous();
}

matrix_view as_matrix(const any_array& values) { return detail::as_matrix(values.raw(), values.type()); }

nb::ndarray<nb::array_api> to_dlpack(const any_array& values) {
  const std::vector<std::size_t> shape(values.shape().begin(), values.shape().end());
  const device where = values.how().device;
  return {values.raw().data,
          shape.size(),
          shape.data(),
          keep(std::make_unique<exported>(values)),
          values.strides().begin(),
          dlpack_type(values.type()),
          where.is_cuda() ? nb::device::cuda::value : nb::device::cpu::value,
          where.ordinal};
}

numpy_array to_numpy(matrix values) {
  const std::size_t shape[] = {static_cast<std::size_t>(values.rows()),
                               static_cast<std::size_t>(values.columns())};
  return {
      values.data(), 2, shape, keep(std::make_unique<matrix>(values)), nullptr, dlpack_type(values.type())};
}

}  // namespace tessera::python
