// Ctrl-C and its kin end the process at once, whatever it is doing, but first remove unfinished outputs.
#pragma once
#include <filesystem>
#include <mutex>
#include <vector>

namespace tessera::cli {

/// Call before any other thread starts.
void watch_for_interrupts();

/// Makes an interrupt wait until the end of the scope.
class uninterrupted {
 public:
  uninterrupted();

  /// The files and empty folders that an interrupt removes, last first.
  std::vector<std::filesystem::path>& leftovers() const;

 private:
  std::scoped_lock<std::mutex> lock_;
};

}  // namespace tessera::cli
