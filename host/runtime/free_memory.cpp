#include "host/runtime/free_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

#include "host/runtime/gpu.hpp"

namespace tessera {
namespace {

namespace fs = std::filesystem;

constexpr index_t unlimited = index_t{1} << 62;

/// Returns the number after the word `key`, or the file's first number if there is no key.
std::optional<index_t> number_in(const fs::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  index_t value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

/// A limit binds every group below it. Cached files are given up on demand, so they do not count as used.
index_t free_in_cgroup(const fs::path& mount, fs::path group, const char* limit_file,
                       std::string_view used_key) {
  index_t least = unlimited;
  for (;; group = group.parent_path()) {
    if (const auto limit = number_in(mount / group / limit_file))
      least = std::min(least, *limit - number_in(mount / group / "memory.stat", used_key).value_or(0));
    if (group.empty()) return least;
  }
}

index_t free_in_cgroups(const fs::path& root) {
  index_t least = unlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const fs::path group = fs::path(path).relative_path();
    if (controllers.empty())
      least = std::min(least, free_in_cgroup(root / "sys/fs/cgroup", group, "memory.max", "anon"));
    if (controllers == "memory")
      least = std::min(
          least, free_in_cgroup(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes", "total_rss"));
  }
  return least;
}

index_t free_under_limit(const fs::path& root, int resource, std::string_view used_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= unlimited) return unlimited;
  return static_cast<index_t>(limit.rlim_cur) -
         1024 * number_in(root / "proc/self/status", used_key).value_or(0);
}

index_t free_on_gpu(device where, const device_allocator* allocator) {
  const gpu::scope on(where);
  return static_cast<index_t>(gpu::free_bytes(where.ordinal) +
                              (allocator != nullptr ? allocator->spare_bytes() : 0));
}

}  // namespace

index_t free_host_bytes(const fs::path& root) {
  const index_t on_machine =
      1024 * number_in(root / "proc/meminfo", "MemAvailable:").value_or(unlimited / 1024);
  return std::max<index_t>(
      std::min({on_machine, free_in_cgroups(root), free_under_limit(root, RLIMIT_AS, "VmSize:"),
                free_under_limit(root, RLIMIT_DATA, "VmData:")}),
      0);
}

index_t memory_budget(device where, std::size_t memory, const device_allocator* allocator) {
  // The rest is for allocators and, on the host, for threads' stacks and the results.
  const index_t usable = where.is_cuda() ? free_on_gpu(where, allocator) / 10 * 9
                                         : std::max<index_t>(free_host_bytes() - (64 << 20), 0) / 4 * 3;
  return memory > 0 && memory < static_cast<std::size_t>(usable) ? static_cast<index_t>(memory) : usable;
}

}  // namespace tessera
