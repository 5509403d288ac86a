#include <bit>
#include <charconv>

#include <hwy/targets.h>
#include <tessera/device.hpp>
#include <tessera/error.hpp>

#include "host/runtime/format.hpp"
#include "host/runtime/gpu.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {

device device::gpus(const std::vector<int>& ordinals) {
  if (ordinals.size() == 1) return cuda(ordinals.front());
  std::uint64_t bits = 0;
  for (const int ordinal : ordinals)
    if (ordinal >= 0 && ordinal < 64) bits |= std::uint64_t{1} << ordinal;
  if (bits == 0 || std::popcount(bits) != std::ssize(ordinals))
    throw input_error("a list of GPUs must hold different numbers from 0 to 63");
  return {kind::cuda, std::countr_zero(bits), bits};
}

std::string to_string(device where) {
  if (!where.is_cuda()) return where.type == device::kind::cpu ? "cpu" : "auto";
  if (where == device::all_gpus()) return "cuda";
  std::string name = formatted("cuda:{}", where.ordinal);
  for (std::uint64_t rest = where.several & (where.several - 1); rest != 0; rest &= rest - 1)
    name += formatted(",{}", std::countr_zero(rest));
  return name;
}

device parse_device(std::string_view name) {
  if (name == "auto") return {};
  if (name == "cpu") return device::cpu();
  if (name == "cuda") return device::all_gpus();
  if (constexpr std::string_view prefix = "cuda:"; name.starts_with(prefix)) {
    std::vector<int> ordinals;
    const char* const end = name.data() + name.size();
    for (const char* at = name.data() + prefix.size();; ++at) {
      at = std::from_chars(at, end, ordinals.emplace_back(-1)).ptr;
      if (ordinals.back() < 0 || (at != end && *at != ',')) break;
      if (at == end) return device::gpus(ordinals);
    }
  }
  throw input_error(
      formatted("the device is '{}', but must be auto, cpu, cuda, or GPUs such as cuda:0 or cuda:0,1", name));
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
