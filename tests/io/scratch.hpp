// A folder of its own for each test, and shorthands for the files in it.
#pragma once
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <tessera/error.hpp>
#include <tessera/io.hpp>

namespace tessera::testing {

using rows = std::vector<std::vector<double>>;

inline std::vector<double> flat(const matrix& values) {
  std::vector<double> all;
  for (index_t row = 0; row < values.rows(); ++row)
    for (index_t column = 0; column < values.columns(); ++column) all.push_back(values(row, column));
  return all;
}

inline rows rows_of(const matrix& values) {
  const std::vector<double> all = flat(values);
  rows result;
  for (auto at = all.begin(); at != all.end(); at += values.columns())
    result.emplace_back(at, at + values.columns());
  return result;
}

/// The message of the error that `call` throws.
template <class F>
std::string refusal(F call) {
  try {
    call();
  } catch (const error& problem) {
    return problem.what();
  }
  return "nothing was refused";
}

class with_scratch : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "tessera-test-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path path(const std::filesystem::path& name) const { return folder_ / name; }

  std::filesystem::path save(const std::string& name, std::string_view bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  std::string content(const std::filesystem::path& name) const {
    return (std::ostringstream() << std::ifstream(path(name), std::ios::binary).rdbuf()).str();
  }

  /// Everything in the folder and below it, hidden files too.
  std::set<std::string> listing() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_))
      names.insert(entry.path().lexically_relative(folder_));
    return names;
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace tessera::testing
