// Nobody can test every GPU, so the fastest screen is tested at run time on the GPU that it runs on.
#pragma once
#include <memory>
#include <mutex>
#include <set>
#include <tuple>

#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/screen.cuh"

namespace tessera::kernels::cuda {

/// A kernel for the `wgmma` rows of the tuning table, and what the process has learnt of it on each GPU.
class guarded_screen {
 public:
  explicit guarded_screen(screen_function* kernel) : kernel_(kernel) {}

  screen_function* kernel() const { return kernel_; }

  /// Returns whether the kernel may label such rows on the queue's GPU. The first call for each instantiation
  /// compares it with the plain kernel.
  bool trusted(const queue& on, const tuning::screen_row& tuned, int columns);

  /// Returns whether a sample of the kernel's labels is right by the reference distance.
  bool spot_check(const queue& on, const point_rows& rows, const center_table& centers,
                  const label_t* labels);

 private:
  screen_function* kernel_;
  std::mutex mutex_;
  std::set<std::tuple<int, const tuning::screen_row*, int>> passed_;  ///< GPU, row and slabs
  std::set<int> failed_gpus_;                                         ///< one failure of either kind is final
};

/// Works as `make_screened` with another kernel in place of `screen_with_wgmma`, such as a test's faulty one.
std::unique_ptr<assigner> make_screened_with(const queue& on, const assign_plan& plan,
                                             guarded_screen& fastest);

}  // namespace tessera::kernels::cuda
