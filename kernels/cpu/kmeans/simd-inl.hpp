// What the CPU kernels need beyond Highway 1.0's operations. Highway includes this once for each target.
#if defined(TESSERA_CPU_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_SIMD_INL
#undef TESSERA_CPU_SIMD_INL
#else
#define TESSERA_CPU_SIMD_INL
#endif

#include <bit>

#include <hwy/highway.h>

#include "kernels/common/kmeans/reference.hpp"
#include "kernels/cpu/fused-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<double, partial_sums> f64;
inline constexpr hn::RebindToSigned<decltype(f64)> i64;
inline constexpr hn::CappedTag<std::int32_t, 16> i32;
using f64_vector = hn::Vec<decltype(f64)>;
using i64_vector = hn::Vec<decltype(i64)>;
using i32_vector = hn::Vec<decltype(i32)>;
inline constexpr int f64_lanes = hn::MaxLanes(f64);
inline constexpr int i32_lanes = hn::MaxLanes(i32);

/// Bit i is lane i.
HWY_INLINE unsigned lane_bits(hn::Mask<decltype(i32)> mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(i32, mask, bytes);
  return bytes[0] | bytes[1] << 8;
}

template <class F>
HWY_INLINE void for_each_bit(std::uint64_t bits, F f) {
  for (; bits != 0; bits &= bits - 1) f(std::countr_zero(bits));
}

/// This is `limb_grid::take_digit` in every lane.
HWY_INLINE i64_vector take_digits(f64_vector& rest, f64_vector rounder) {
  const f64_vector shifted = rest + rounder;
  rest = rest - (shifted - rounder);
  return hn::BitCast(i64, shifted) - hn::BitCast(i64, rounder);
}

/// Each lane of `a` and `b` is two int16; adds their dot product to that lane of `sum`.
HWY_INLINE i32_vector add_pair_products(i32_vector sum, i32_vector a, i32_vector b) {
#if HWY_TARGET == HWY_AVX3_DL
  // This target is chosen only with AVX512-VNNI, but Highway 1.0 does not enable its intrinsics.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#elif HWY_TARGET == HWY_SCALAR
  const auto low = [](i32_vector v) { return static_cast<std::int16_t>(hn::GetLane(v)); };
  return sum + hn::Set(i32, low(a) * low(b) + (hn::GetLane(a) >> 16) * (hn::GetLane(b) >> 16));
#else
  const hn::Repartition<std::int16_t, decltype(i32)> i16;
  i32_vector odd = hn::Zero(i32);
  const i32_vector even =
      hn::ReorderWidenMulAccumulate(i32, hn::BitCast(i16, a), hn::BitCast(i16, b), hn::Zero(i32), odd);
  return sum + hn::RearrangeToOddPlusEven(even, odd);
#endif
}

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
