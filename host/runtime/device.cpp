#include <charconv>

#include <fmt/core.h>
#include <hwy/targets.h>
#include <tessera/device.hpp>
#include <tessera/error.hpp>

#include "host/runtime/gpu.hpp"
#include "host/runtime/queue.hpp"

namespace tessera {

std::string to_string(device where) {
  if (where.is_cuda()) return fmt::format("cuda:{}", where.ordinal);
  return where.type == device::kind::cpu ? "cpu" : "auto";
}

device parse_device(std::string_view name) {
  if (name == "auto") return {};
  if (name == "cpu") return device::cpu();
  if (name == "cuda") return device::cuda();
  if (constexpr std::string_view prefix = "cuda:"; name.starts_with(prefix)) {
    int ordinal = -1;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), end, ordinal).ptr == end && ordinal >= 0)
      return device::cuda(ordinal);
  }
  throw input_error(
      fmt::format("the device is '{}', but must be auto, cpu, cuda or one GPU as cuda:N", name));
}

device device_of(const void* pointer) { return gpu::locate(pointer); }

std::vector<gpu_info> list_gpus() {
  std::vector<gpu_info> gpus(gpu::count());
  for (int ordinal = 0; ordinal < std::ssize(gpus); ++ordinal) gpus[ordinal] = gpu::describe(ordinal);
  return gpus;
}

build_info describe_build() {
  const char* best_target = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  return {TESSERA_VERSION, gpu::toolkit_version(), best_target, resolve_threads(0)};
}

}  // namespace tessera
