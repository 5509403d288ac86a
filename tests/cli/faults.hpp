// Makes a system call of the program fail, or kills the program there, by strace.
#pragma once
#include "tests/cli/program.hpp"

namespace tessera::testing {

class with_faults : public with_program {
 protected:
  void SetUp() override {
    with_program::SetUp();
    if (shell("strace -o /dev/null true").status != 0) GTEST_SKIP() << "strace is missing, or may not trace";
  }

  /// What goes before a command. Each of `faults` is as for strace's `-e inject=`.
  static std::string injecting(const std::vector<std::string>& faults) {
    // LeakSanitizer cannot work in a process that is traced.
    std::string prefix = "ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null ";
    for (const std::string& fault : faults) prefix += "-e inject=" + fault + " ";
    return prefix;
  }
};

}  // namespace tessera::testing
