// One step of greedy k-means++.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/seed.cpp"
#include <hwy/foreach_target.h>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/distance-inl.hpp"
#include "kernels/cpu/kmeans/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

void try_candidates(index_t begin, index_t end, greedy_state state) {
  constexpr int height = point_panels::height;
  const int columns = state.sample.columns;
  const double* kept = state.nearest_in(*state.kept);
  const index_t tree_size = state.tree.size();
  for (index_t panel = begin; panel < end; ++panel) {
    const index_t first = panel * height;
    double before[height];
    std::copy_n(kept + first, height, before);
    for (int trial = 0; trial < state.trials(); ++trial) {
      double masses[height];
      for (int slice = 0; slice < height; slice += panel_slice::points) {
        const panel_slice found =
            fold_slice(&state.sample(first + slice, 0), state.candidates[trial], columns);
        for (int v = 0, at = slice; v < panel_slice::vectors; ++v, at += f64_lanes) {
          const f64_vector nearest = hn::Min(found.sums[v], hn::LoadU(f64, before + at));
          hn::Store(nearest, f64, state.nearest_in(trial) + first + at);
          hn::StoreU(hn::Load(f64, state.weights + first + at) * nearest, f64, masses + at);
        }
      }
      state.sums[trial * tree_size + panel] = fold<height>(masses);
    }
  }
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(try_candidates);

namespace {
struct one_thread {
  template <class F>
  void for_each(int count, F f) const {
    for (int i = 0; i < count; ++i) f(i);
  }
  void sync() const {}
};
}  // namespace

void choose_seed(const queue& on, const greedy_state& state, int step) {
  const index_t panel_operations =
      index_t{point_panels::height} * state.trials() * (state.sample.columns + 2);
  parallel_for(on.threads(), state.tree.leaves, tuning::chunk_of(panel_operations),
               [&](index_t begin, index_t end) { HWY_DYNAMIC_DISPATCH(try_candidates)(begin, end, state); });
  index_t drawn[greedy_state::max_trials];
  keep_best_trial(one_thread{}, state, step, drawn);
}

}  // namespace tessera::kernels::cpu
#endif
