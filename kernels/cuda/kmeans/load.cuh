// Widens a row to a point, and takes reference distances to it.
#pragma once
#include <cuda_fp16.h>

#include "kernels/common/kmeans/views.hpp"
#include "kernels/cuda/kmeans/warp.cuh"

namespace tessera::kernels::cuda {

template <class T>
class point {
 public:
  __device__ point(const point_rows& rows, int row)
      : values_(rows.row<T>(row)),
        columns_(rows.columns),
        divides_(rows.norms != nullptr),
        norm_(divides_ ? rows.norms[row] : 1) {}

  __device__ double operator[](int column) const { return widen(values_[column]); }

  /// Reads `Count` columns from `first` on, in wide loads where they are aligned. Past the end they are 0.
  template <int Count>
  __device__ void load(int first, double (&out)[Count]) const {
    constexpr std::size_t bytes = Count * sizeof(T);
    constexpr std::size_t alignment = bytes % 16 == 0 ? 16 : bytes & -bytes;
    struct alignas(alignment) packet {
      T values[Count];
    };
    packet raw{};
    if (first + Count <= columns_ && reinterpret_cast<std::uintptr_t>(values_ + first) % alignment == 0) {
      raw = *reinterpret_cast<const packet*>(values_ + first);
    } else {
#pragma unroll
      for (int i = 0; i < Count; ++i)
        if (first + i < columns_) raw.values[i] = values_[first + i];
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) out[i] = widen(raw.values[i]);
  }

  template <class Rule = distance_rule<formula::squares>>
  __device__ double distance(distance_team team, const double* center) const {
    return Rule::distance(team, columns_, [&](int j) { return (*this)[j]; }, center);
  }

 private:
  __device__ double widen(T value) const {
    double wide = 0;
    if constexpr (std::is_same_v<T, float16>)
      wide = __half2float(__ushort_as_half(value.bits));
    else
      wide = static_cast<double>(value);
    return divides_ ? divide(wide, norm_) : wide;
  }

  // If this were inlined, every unrolled load would carry a copy of float64's long division.
  __device__ __noinline__ static double divide(double value, double norm) { return value / norm; }

  const T* values_;
  int columns_;
  bool divides_;
  double norm_;
};

/// Calls `f(point)` for a row of any element type, where one kernel serves them all.
template <class F>
__device__ void visit_point(const point_rows& rows, int row, F f) {
  visit(rows.type, [&]<class T>(T) {
    if constexpr (is_point_type(dtype_of<T>)) f(point<T>(rows, row));
  });
}

}  // namespace tessera::kernels::cuda
