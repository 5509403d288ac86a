// Runs the real program, through a shell, in a test's own folder.
#pragma once
#include <sys/wait.h>

#include <algorithm>
#include <cstdio>

#include "host/runtime/format.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {

class with_program : public with_scratch {
 protected:
  struct outcome {
    int status;
    std::string output;  ///< stdout and stderr
  };

  /// `script` calls the program as `tessera`.
  outcome shell(const std::string& script) const {
    const std::string line = formatted("exec 2>&1; cd '{}'; PATH='{}':$PATH; {}", path("").string(),
                                       std::filesystem::path(TESSERA_BINARY).parent_path().string(), script);
    std::FILE* pipe = popen(line.c_str(), "r");  // NOLINT: a shell is how users start it
    std::string output;
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
    const int status = pclose(pipe);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output};
  }

  /// Expects success, and returns what was printed.
  std::string run(const std::string& script) const {
    const outcome result = shell(script);
    EXPECT_EQ(result.status, 0) << script << '\n' << result.output;
    return result.output;
  }

  /// Expects a failure, one line that holds `message`, and no file more or fewer.
  void refused(const std::string& script, const std::string& message) const {
    SCOPED_TRACE(script);
    const auto before = listing();
    const outcome result = shell(script);
    EXPECT_TRUE(result.status == 1 || result.status == 2) << result.status;
    EXPECT_THAT(result.output, ::testing::HasSubstr(message));
    EXPECT_EQ(std::ranges::count(result.output, '\n'), 1) << result.output;
    EXPECT_EQ(listing(), before);
  }

  std::vector<double> numbers(const std::string& name) const { return flat(read_table(path(name)).values); }
};

}  // namespace tessera::testing
