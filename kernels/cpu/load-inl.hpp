// Widens rows to points. No other CPU kernel knows the element types.
#if defined(TESSERA_CPU_LOAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_LOAD_INL
#undef TESSERA_CPU_LOAD_INL
#else
#define TESSERA_CPU_LOAD_INL
#endif

#include <tessera/buffer.hpp>

#include "kernels/common/views.hpp"
#include "kernels/cpu/simd-inl.hpp"
#include "kernels/cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

/// The rows, or the entries of a list of rows, from `first` on.
struct row_choice {
  int first = 0;
  const int* list = nullptr;

  int operator[](int i) const { return list != nullptr ? list[first + i] : first + i; }
  row_choice from(int i) const { return {first + i, list}; }
};

template <class T>
HWY_NOINLINE void widen_rows(const point_rows& rows, row_choice chosen, int count, double* HWY_RESTRICT out) {
  const int columns = rows.columns;
  const int whole = columns / strands * strands;
  for (int i = 0; i < count; ++i, out += pitch_of(columns)) {
    const T* HWY_RESTRICT row = rows.row<T>(chosen[i]);
    for (int j = 0; j < whole; ++j) out[j] = static_cast<double>(row[j]);
#pragma GCC unroll 8
    for (int j = 0; j < strands - 1; ++j)
      if (whole + j < columns) out[whole + j] = static_cast<double>(row[whole + j]);
    if (rows.norms == nullptr) continue;
    const f64_vector norm = hn::Set(f64, rows.norms[chosen[i]]);
    for (int j = 0; j < columns; j += f64_lanes) hn::Store(hn::Load(f64, out + j) / norm, f64, out + j);
  }
}

/// A few padded points at a time, in L1.
class point_block {
 public:
  explicit point_block(const point_rows& rows, int least_capacity = 1)
      : rows_(rows),
        row_bytes_(rows.columns * static_cast<index_t>(size_of(rows.type))),
        stride_bytes_(rows.stride * static_cast<index_t>(size_of(rows.type))),
        pitch_(pitch_of(rows.columns)),
        capacity_(std::max(std::min(tuning::block_values / pitch_, rows.count), least_capacity)),
        values_(sizeof(double) * capacity_ * pitch_) {
    std::fill_n(values_.as<double>(), index_t{capacity_} * pitch_, 0);
  }

  int capacity() const { return capacity_; }
  int pitch() const { return pitch_; }
  const double* operator[](int i) const { return values_.as<double>() + index_t{i} * pitch_; }

  /// Loads as many of `wanted` rows as fit, and returns how many.
  int load(row_choice chosen, index_t wanted) {
    const auto count = static_cast<int>(std::min<index_t>(wanted, capacity_));
    visit_point_type(rows_.type,
                     [&]<class T>(T) { widen_rows<T>(rows_, chosen, count, values_.as<double>()); });
    return count;
  }

  /// Calls `f(i, point)` for rows `chosen[0]` to `chosen[count - 1]`.
  template <class F>
  HWY_INLINE void for_each(row_choice chosen, index_t count, F f) {
    for (int done = 0; done < count;) {
      const int loaded = load(chosen.from(done), count - done);
      for (int i = 0; i < loaded; ++i) {
        // The next block arrives while this one is worked on. Short rows in sequence need no help.
        const int ahead = done + loaded + i;
        if (chosen.list != nullptr ? ahead < count : row_bytes_ >= 256 && chosen[ahead] < rows_.count)
          prefetch(chosen[ahead], 4096);
        f(done + i, (*this)[i]);
      }
      done += loaded;
    }
  }

  /// Calls `f(row, point)` for the rows from `begin` to `end`.
  template <class F>
  HWY_INLINE void for_each(index_t begin, index_t end, F f) {
    const auto first = static_cast<int>(begin);
    for_each(row_choice{first}, end - begin,
             [&](int i, const double* point) HWY_ATTR { f(first + i, point); });
  }

  /// Starts to fetch the beginning of a row that will be loaded soon.
  HWY_INLINE void prefetch(int row, index_t most_bytes = 1024) const {
    const char* start = static_cast<const char*>(rows_.data) + row * stride_bytes_;
    for (index_t at = 0; at < std::min(row_bytes_, most_bytes); at += 64)
      __builtin_prefetch(start + at, 0, 2);
  }

 private:
  point_rows rows_;
  index_t row_bytes_;
  index_t stride_bytes_;
  int pitch_;
  int capacity_;
  buffer values_;
};

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
