#include "tests/gpu/planted_screen.hpp"

#include <atomic>
#include <optional>

#include "kernels/cuda/kmeans/screen_guard.cuh"

namespace tessera::testing {
namespace {

namespace cuda = kernels::cuda;

screen_fault planted;
int faulty_gpu;
std::atomic<int> launches[2];
std::optional<cuda::guarded_screen> guard;

void faulty_screen(const queue& on, const cuda::tuning::screen_row& tuned, const cuda::screen_work& work) {
  const bool real = work.most_blocks > 1;
  ++launches[real];
  const screen_fault fault = on.where().ordinal == faulty_gpu ? planted : screen_fault::none;
  if (fault == screen_fault::idle) return;
  cuda::screen_work spoilt = work;
  if (fault == screen_fault::short_sighted || (fault == screen_fault::after_self_test && real))
    spoilt.k -= cuda::tile_rows;
  cuda::screen_with_wgmma(on, tuned, spoilt);
  if (fault == screen_fault::keeps_bounds && work.bounds.skips())
    on.fill(work.bounds.values, 0x7f, sizeof(float));
}

}  // namespace

const kernels::backend& steps_with(screen_fault fault, int gpu) {
  planted = fault;
  faulty_gpu = gpu;
  launches[0] = launches[1] = 0;
  guard.emplace(faulty_screen);
  static kernels::backend steps = cuda::steps;
  steps.make_screened = [](const queue& on, const kernels::assign_plan& plan) {
    return cuda::make_screened_with(on, plan, *guard);
  };
  return steps;
}

int self_test_launches() { return launches[0]; }
int real_launches() { return launches[1]; }

}  // namespace tessera::testing
