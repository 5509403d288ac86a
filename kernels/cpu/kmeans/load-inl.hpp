// Widens rows to points. No other CPU kernel knows the element types.
#if defined(TESSERA_CPU_LOAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_LOAD_INL
#undef TESSERA_CPU_LOAD_INL
#else
#define TESSERA_CPU_LOAD_INL
#endif

#include <tessera/buffer.hpp>

#include "kernels/common/kmeans/views.hpp"
#include "kernels/cpu/kmeans/simd-inl.hpp"
#include "kernels/cpu/kmeans/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

/// The rows, or the entries of a list of rows, from `first` on.
struct row_choice {
  int first = 0;
  const int* list = nullptr;

  int operator[](int i) const { return list != nullptr ? list[first + i] : first + i; }
  row_choice from(int i) const { return {first + i, list}; }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
/// Widens eight values. `load(tag, address)` reads their bits.
template <class T, class Load>
HWY_INLINE f64_vector widen_vector(const T* values, Load load) {
  using stored = std::conditional_t<std::is_class_v<T>, std::uint16_t, T>;
  const hn::Rebind<float, decltype(f64)> floats;
  const auto raw = load(hn::Rebind<stored, decltype(f64)>(), reinterpret_cast<const stored*>(values));
  if constexpr (std::is_same_v<T, double>) {
    return raw;
  } else if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(f64, raw);
  } else if constexpr (std::is_integral_v<T>) {
    return hn::PromoteTo(f64, hn::PromoteTo(hn::RebindToSigned<decltype(floats)>(), raw));
  } else {
    using half = std::conditional_t<std::is_same_v<T, float16>, hwy::float16_t, hwy::bfloat16_t>;
    return hn::PromoteTo(f64, hn::PromoteTo(floats, hn::BitCast(hn::Rebind<half, decltype(f64)>(), raw)));
  }
}

template <class T>
HWY_INLINE void widen_vectors(const T* row, int count, double* out) {
  const auto load = [](auto tag, const auto* bits) HWY_ATTR { return hn::LoadU(tag, bits); };
  for (int j = 0; j < count; j += partial_sums) hn::Store(widen_vector(row + j, load), f64, out + j);
}

/// A masked load does not touch the memory past the row.
template <class T>
HWY_INLINE void widen_tail(const T* values, int count, double* out) {
  const auto load = [used = (1U << count) - 1](auto tag, const auto* bits) HWY_ATTR {
    return hn::MaskedLoad(hn::Mask<decltype(tag)>{static_cast<std::uint8_t>(used)}, tag, bits);
  };
  hn::Store(widen_vector(values, load), f64, out);
}
#else
template <class T>
HWY_INLINE void widen_vectors(const T* HWY_RESTRICT row, int count, double* HWY_RESTRICT out) {
  for (int j = 0; j < count; ++j) out[j] = static_cast<double>(row[j]);
}

template <class T>
HWY_INLINE void widen_tail(const T* values, int count, double* out) {
#pragma GCC unroll 8
  for (int j = 0; j < partial_sums; ++j) out[j] = j < count ? static_cast<double>(values[j]) : 0;
}
#endif

template <class T>
HWY_NOINLINE void widen_rows(const point_rows& given, row_choice chosen, int count, double* out) {
  const point_rows rows = given;  // a local copy cannot alias the stores
  const index_t pitch = pitch_of(rows.columns);
  const int whole = pitch_of(rows.columns) - partial_sums;
  if (whole == 0) {
    for (int i = 0; i < count; ++i) widen_tail(rows.row<T>(chosen[i]), rows.columns, out + i * pitch);
  } else {
    for (int i = 0; i < count; ++i) {
      const T* row = rows.row<T>(chosen[i]);
      widen_vectors(row, whole, out + i * pitch);
      widen_tail(row + whole, rows.columns - whole, out + i * pitch + whole);
    }
  }
  for (int i = 0; rows.norms != nullptr && i < count; ++i, out += pitch)
    for (int j = 0; j < rows.columns; j += f64_lanes)
      hn::Store(hn::Load(f64, out + j) / hn::Set(f64, rows.norms[chosen[i]]), f64, out + j);
}

/// Holds eight columns of a vector's worth of points, with one point in each lane.
struct transposed_block {
  HWY_INLINE transposed_block(const double* first_point, index_t pitch) {
#pragma GCC unroll 8
    for (int v = 0; v < partial_sums; ++v)
      columns[v] =
          hn::Load(f64, first_point + v * f64_lanes / partial_sums * pitch + v * f64_lanes % partial_sums);
#if HWY_TARGET != HWY_SCALAR
    // Each round separates the even values from the odd ones, so three rounds separate eight columns.
#pragma GCC unroll 3
    for (int round = 0; round < 3; ++round) {
      const transposed_block before = *this;
#pragma GCC unroll 4
      for (int v = 0; v < partial_sums / 2; ++v) {
        columns[v] = hn::ConcatEven(f64, before.columns[2 * v + 1], before.columns[2 * v]);
        columns[v + partial_sums / 2] = hn::ConcatOdd(f64, before.columns[2 * v + 1], before.columns[2 * v]);
      }
    }
#endif
  }

  f64_vector columns[partial_sums];
};

/// Holds a few padded points at a time, in L1.
class point_block {
 public:
  /// The capacity is a multiple of `unit` points.
  explicit point_block(const point_rows& rows, int unit = 1)
      : rows_(rows),
        row_bytes_(rows.columns * static_cast<index_t>(size_of(rows.type))),
        stride_bytes_(rows.stride * static_cast<index_t>(size_of(rows.type))),
        pitch_(pitch_of(rows.columns)),
        unit_(unit),
        capacity_(std::max(std::min(tuning::block_values / pitch_, rows.count) / unit, 1) * unit),
        values_(sizeof(double) * capacity_ * pitch_) {}

  int capacity() const { return capacity_; }
  int pitch() const { return pitch_; }
  const double* operator[](int i) const { return values_.as<double>() + index_t{i} * pitch_; }

  /// Loads as many of `wanted` rows as fit, and returns how many. The last repeats up to a whole unit.
  int load(row_choice chosen, index_t wanted) {
    const auto count = static_cast<int>(std::min<index_t>(wanted, capacity_));
    visit_point_type(rows_.type,
                     [&]<class T>(T) { widen_rows<T>(rows_, chosen, count, values_.as<double>()); });
    for (int i = count; i < capacity_ && i % unit_ != 0; ++i)
      std::copy_n((*this)[count - 1], pitch_, values_.as<double>() + index_t{i} * pitch_);
    return count;
  }

  /// Writes the first points as a panel, padding included. The block's unit must be a panel's height.
  HWY_INLINE void transpose_into(double* panel) const {
    for (int i = 0; i < point_panels::height; i += f64_lanes)
      for (index_t j = 0; j < pitch_; j += partial_sums) {
        const transposed_block transposed((*this)[i] + j, pitch_);
#pragma GCC unroll 8
        for (int s = 0; s < partial_sums; ++s)
          hn::Store(transposed.columns[s], f64, panel + (j + s) * point_panels::height + i);
      }
  }

  /// Calls `f(i, point)` for rows `chosen[0]` to `chosen[count - 1]`.
  template <class F>
  HWY_INLINE void for_each(row_choice chosen, index_t count, F f) {
    for (int done = 0; done < count;) {
      const int loaded = load(chosen.from(done), count - done);
      for (int i = 0; i < loaded; ++i) {
        prefetch_ahead(chosen, done + loaded + i, count);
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

  /// Fetches row `chosen[place]` of the next block while this one is worked on. Short rows in sequence need
  /// no help. A list has `count` entries.
  HWY_INLINE void prefetch_ahead(row_choice chosen, int place, index_t count) const {
    if (chosen.list != nullptr ? place < count : row_bytes_ >= 256 && chosen[place] < rows_.count)
      prefetch(chosen[place], 4096);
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
  int unit_;
  int capacity_;
  buffer values_;
};

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
