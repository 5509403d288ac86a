#pragma once
#include <sys/resource.h>

namespace tessera::testing {

/// Within its scope, the process may have only so many files open.
class file_limit {
 public:
  explicit file_limit(rlim_t count) {
    getrlimit(RLIMIT_NOFILE, &usual_);
    const rlimit lowered = {count, usual_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &lowered);
  }
  ~file_limit() { setrlimit(RLIMIT_NOFILE, &usual_); }
  file_limit(const file_limit&) = delete;
  file_limit& operator=(const file_limit&) = delete;

 private:
  rlimit usual_{};
};

}  // namespace tessera::testing
