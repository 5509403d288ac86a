#include "host/comm/process.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "host/runtime/checksum.hpp"

namespace tessera {
namespace {

std::string first_line(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

std::uint64_t checksum_of(const std::string& text) { return checksum(text.data(), text.size()); }

}  // namespace

std::uint64_t machine_id() {
  const std::string boot = first_line("/proc/sys/kernel/random/boot_id");
  return checksum_of(boot.empty() ? first_line("/proc/sys/kernel/hostname") : boot);
}

process_id process_id::own() {
  static const std::uint64_t numbering = [] {
    std::error_code no_namespaces;
    return machine_id() + checksum_of(std::filesystem::read_symlink("/proc/self/ns/pid", no_namespaces));
  }();
  return {numbering, getpid()};
}

bool process_id::runs_here() const {
  if (numbering != own().numbering) return false;
  // The line is "number (name) state ...", and Z is a process that has ended but was not yet waited for.
  const std::string status = first_line("/proc/" + std::to_string(number) + "/stat");
  return !status.empty() && !std::string_view(status).substr(status.rfind(')')).starts_with(") Z");
}

}  // namespace tessera
