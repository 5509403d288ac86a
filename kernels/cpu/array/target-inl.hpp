// Highway includes this once for each target.
#if defined(TESSERA_CPU_ARRAY_TARGET_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_ARRAY_TARGET_INL
#undef TESSERA_CPU_ARRAY_TARGET_INL
#else
#define TESSERA_CPU_ARRAY_TARGET_INL
#endif

#include <hwy/highway.h>
#include <tessera/array/launch.hpp>

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Inlines all of a tile function, so that its portable parts use this target's instructions too.
template <class T, class F>
struct on_target {
  F f;

  HWY_NOINLINE HWY_FLATTEN void operator()(team group, tile<const T, 2> in, tile<T, 2> out) const {
    f(group, in, out);
  }
};

template <class T, class F>
void run_on_target(const detail::tile_job& job, const F& f) {
  detail::run_tiles_on_cpu<T, 2, T, 2>(job, on_target<T, F>{f});
}

}  // namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
