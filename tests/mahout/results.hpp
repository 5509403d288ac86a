// Reads back what a run wrote.
#pragma once
#include "host/io/formats/sequence/reader.hpp"
#include "host/io/table/parts.hpp"
#include "host/mahout/clusters.hpp"
#include "host/runtime/format.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {

/// The keys and values of a file, or of a folder's parts.
inline std::vector<std::pair<std::string, std::string>> records_in(const std::filesystem::path& path) {
  std::vector<std::pair<std::string, std::string>> all;
  for (const auto& file : io::list_parts({path}))
    io::sequence::record_reader(io::sequence::open_shared(file)).for_each([&](const auto& next) {
      all.emplace_back(next.key, next.value);
    });
  return all;
}

inline std::vector<mahout::cluster> clusters_by_id(const std::filesystem::path& folder) {
  std::vector<mahout::cluster> all = mahout::read_clusters(folder);
  std::ranges::sort(all, {}, &mahout::cluster::id);
  return all;
}

/// Runs the program on the device of the test's parameter.
class with_program_on_each_device : public with_program, public ::testing::WithParamInterface<device> {
 protected:
  void SetUp() override {
    with_program::SetUp();
    if (GetParam().is_cuda()) {
      TESSERA_NEEDS_GPU();
    }
  }
  static std::string kmeans(const std::string& flags) {
    return formatted("tessera mahout kmeans --device {} {}", to_string(GetParam()), flags);
  }
};

}  // namespace tessera::testing
