#pragma once
#include <filesystem>

#include <tessera/device.hpp>
#include <tessera/element.hpp>

namespace tessera {

/// Returns the bytes that this process can still take: the least that the machine, its cgroups and its
/// resource limits allow. `root` is where /proc and /sys are found.
index_t free_host_bytes(const std::filesystem::path& root = "/");

/// Returns what a call may take on `where`: `memory` if it is given and fits, or else most of what is free.
index_t memory_budget(device where, std::size_t memory, const device_allocator* allocator = nullptr);

}  // namespace tessera
