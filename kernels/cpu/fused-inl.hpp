#if defined(TESSERA_CPU_FUSED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_FUSED_INL
#undef TESSERA_CPU_FUSED_INL
#else
#define TESSERA_CPU_FUSED_INL
#endif

#include <cmath>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

/// Returns a * b + c with one rounding, also where Highway's MulAdd rounds twice.
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
  namespace hn = hwy::HWY_NAMESPACE;
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  constexpr hn::DFromV<V> d;
  hn::TFromV<V> lanes[3][hn::MaxLanes(d)];
  hn::StoreU(a, d, lanes[0]);
  hn::StoreU(b, d, lanes[1]);
  hn::StoreU(c, d, lanes[2]);
  for (std::size_t i = 0; i < hn::MaxLanes(d); ++i)
    lanes[2][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return hn::LoadU(d, lanes[2]);
#endif
}

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
