// What the user sees on stderr.
#pragma once
#include <chrono>
#include <string>

#include <tessera/kmeans.hpp>

namespace tessera::cli {

/// The program's `option_spelling`: the flag for an option that the library names.
std::string as_flag(const option_name& option);

/// Prints one line, with flags for the options that it names.
void report(const message& line);

/// One line that is redrawn in place and erased at the end. Nothing is shown unless stderr is a terminal.
class progress_bar {
 public:
  explicit progress_bar(const kmeans_options& options)
      : restarts_(options.restarts), last_k_(options.last_k) {}
  ~progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;

  static bool wanted();
  void show(const kmeans_progress& progress);

 private:
  int restarts_;
  index_t last_k_;
  std::chrono::steady_clock::time_point last_drawn_;
};

}  // namespace tessera::cli
