// astype and clip. A batch of elements is widened without loss, clipped, and narrowed, so that five kernels
// serve all pairs of types.
#include <limits>
#include <type_traits>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::kernels::tiled {
namespace {

template <class T>
using wide_t =
    std::conditional_t<std::is_class_v<T>, float,
                       std::conditional_t<sizeof(T) < 4, std::int32_t,
                                          std::conditional_t<std::is_same_v<T, std::uint32_t>, index_t, T>>>;

template <class To, class Wide>
TESSERA_DEVICE_INLINE To narrowed(Wide value) {
  if constexpr (std::is_class_v<To>) {
    if constexpr (std::is_floating_point_v<Wide>)
      if (__builtin_isnan(value))
        return {std::is_same_v<To, float16> ? 0x7e00 : 0x7fc0};  // see `with_fixed_nan`
#ifdef __CUDA_ARCH__
    const auto exact = static_cast<double>(value);
    return {std::is_same_v<To, float16> ? __half_as_ushort(__double2half(exact))
                                        : __bfloat16_as_ushort(__double2bfloat16(exact))};
#else
    return To::nearest(value);
#endif
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<Wide>) {
    // C++ leaves values out of range undefined, and the devices disagree on them.
    using limits = std::numeric_limits<To>;
    if (value >= static_cast<Wide>(limits::max())) return limits::max();
    if (value > static_cast<Wide>(limits::min())) return static_cast<To>(value);
    return value < 0 ? limits::min() : 0;
  } else {
    return with_fixed_nan(static_cast<To>(value));
  }
}

/// `Step` neighbouring indices interleave their batches, so that a warp's accesses coalesce.
template <class Wide, int Batch, int Step>
struct convert_batches {
  const void* in;
  void* out;
  dtype from;
  dtype to;
  index_t size;
  bool clips;
  Wide low;
  Wide high;

  index_t count() const { return ceil_div(size, Batch * Step) * Step; }

  template <class F>
  TESSERA_DEVICE_INLINE static void for_each(int present, F f) {
    TESSERA_DEVICE_UNROLL(Batch)
    for (int i = 0; i < (Step == 1 ? present : Batch); ++i)
      if (i < present) f(i);
  }

  /// Clipping without widening keeps more elements in a vector. The 16-bit floats have no arithmetic for it.
  TESSERA_DEVICE_INLINE bool clip_in_own_type(index_t first, int present) const {
    return visit(from, [&]<class T>(T) {
      constexpr bool can = std::is_arithmetic_v<T> && std::is_same_v<wide_t<T>, Wide>;
      if constexpr (can)
        for_each(present, [source = static_cast<const T*>(in) + first, target = static_cast<T*>(out) + first,
                           lowest = static_cast<T>(low), highest = static_cast<T>(high)](int i) {
          target[i * Step] = detail::least(detail::greatest(source[i * Step], lowest), highest);
        });
      return can;
    });
  }

  TESSERA_DEVICE_INLINE void operator()(index_t index) const {
    const index_t first = index / Step * Step * Batch + index % Step;
    const int present = detail::least<index_t>(ceil_div(size - first, Step), Batch);
    if (clips && clip_in_own_type(first, present)) return;

    Wide values[Batch];
    visit(from, [&]<class From>(From) {
      if constexpr (std::is_same_v<wide_t<From>, Wide>)
        for_each(present, [&, source = static_cast<const From*>(in) + first](int i) {
          values[i] = static_cast<Wide>(source[i * Step]);  // NOLINT(bugprone-signed-char-misuse): a number
        });
    });
    if (clips)
      for_each(present, [&](int i) { values[i] = detail::least(detail::greatest(values[i], low), high); });
    visit(to, [&]<class To>(To) {
      for_each(present, [&, target = static_cast<To*>(out) + first](int i) {
        target[i * Step] = narrowed<To>(values[i]);
      });
    });
  }
};

}  // namespace

void convert(const strided& in, dtype from, const strided& out, dtype to, const void* low, const void* high) {
  visit(from, [&]<class From>(From) {
    using wide = wide_t<From>;
    using limits = std::numeric_limits<std::conditional_t<std::is_class_v<From>, wide, From>>;
    const auto bound = [](const void* given, wide otherwise) {
      return given != nullptr ? static_cast<wide>(*static_cast<const From*>(given)) : otherwise;
    };
    const wide lowest = bound(low, limits::has_infinity ? -limits::infinity() : limits::min());
    const wide highest = bound(high, limits::has_infinity ? limits::infinity() : limits::max());
    const bool clips = low != nullptr || high != nullptr;
    if (in.how.device.is_cuda()) {
      const convert_batches<wide, 4, max_team_size> batches = {in.data,   out.data, from,   to,
                                                               in.size(), clips,    lowest, highest};
      detail::run_indices_on_gpu(in.how, batches.count(), batches);
    } else {
      const convert_batches<wide, 1024, 1> batches = {in.data,   out.data, from,   to,
                                                      in.size(), clips,    lowest, highest};
      detail::run_indices_on_cpu(detail::threads_for(in), batches.count(), batches);
    }
  });
}

}  // namespace tessera::kernels::tiled
