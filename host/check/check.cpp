#include <algorithm>
#include <future>
#include <ranges>

#include <tessera/check.hpp>
#include <tessera/error.hpp>

#include "host/check/families.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/gpu.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {
namespace {

const execution one_thread{.device = device::cpu(), .threads = 1, .host_data = true};

check_result compare(const kernel_family& family, const execution& how) {
  check_result result{how.device, family.name};
  try {
    if (family.run(how) != family.run(one_thread)) result.failure = "the bits differ from one CPU thread's";
  } catch (const error& failure) {
    result.failure = failure.what();
  }
  return result;
}

std::vector<check_result> check_one(device where) try {
  gpu::settle_on(where);
  const execution how = resolve({.device = where, .host_data = true}, nullptr);
  const std::vector<kernel_family> families = kernel_families();
  std::vector<check_result> results(families.size());
  std::ranges::transform(families, results.begin(), [&](const auto& each) { return compare(each, how); });
  // Only now, since any of the fits may have caught a kernel at a wrong label.
  for (auto&& [family, result] : std::views::zip(families, results))
    if (family.kernel && result.passed()) result.kernel = family.kernel(how);
  return results;
} catch (const device_error& failure) {
  return {{where, "starting", "", failure.what()}};
}

std::vector<device> devices_to_check(device where) {
  if (where.type != device::kind::automatic) return devices_in(where);
  std::vector devices{device::cpu()};
  for (int ordinal = 0; ordinal < gpu::count(); ++ordinal) devices.push_back(device::cuda(ordinal));
  return devices;
}

}  // namespace

std::vector<check_result> check(device where) {
  const default_float_mode mode;
  // A thread for each, since starting a GPU takes longer than checking it.
  std::vector<std::future<std::vector<check_result>>> running;
  for (const device each : devices_to_check(where))
    running.push_back(std::async(std::launch::async, check_one, each));

  std::vector<check_result> results;
  std::vector<int> sound_gpus;
  for (auto& task : running) {
    const std::vector<check_result> own = task.get();
    if (own.front().device.is_cuda() && std::ranges::all_of(own, &check_result::passed))
      sound_gpus.push_back(own.front().device.ordinal);
    results.append_range(own);
  }
  if (where == device{} && gpu::driver_fails())
    results.push_back({device::all_gpus(), "starting", "", gpu::why_absent()});
  if (sound_gpus.size() > 1) results.push_back(compare(collectives_family(), {device::gpus(sound_gpus)}));
  return results;
}

}  // namespace tessera
