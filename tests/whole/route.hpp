// The ways that one fit can run. None may show in its result.
#pragma once
#include <string>

#include "tests/kmeans/rows.hpp"

#define TESSERA_NEEDS_ROUTE(way)                                                                             \
  if ((way).on_gpu() && ::tessera::list_gpus().size() < (way).ranks.size()) {                                \
    ASSERT_FALSE(::tessera::testing::gpu_required()) << "TESSERA_REQUIRE_GPU=1, but there are too few GPUs"; \
    GTEST_SKIP() << "too few GPUs";                                                                          \
  }

namespace tessera::testing {

struct route {
  std::string name;
  std::vector<device> ranks;
  bool streamed =
      false;  ///< from a source that is not in memory, under about the least budget that is accepted
  int threads = 0;
  std::size_t memory = 0;  ///< unless it is streamed

  bool on_gpu() const { return ranks.front().is_cuda(); }
  bool plain() const { return ranks.size() == 1 && !streamed; }

  kmeans_model fit(row_source& source, const kmeans_options& options) const;
  kmeans_model fit(matrix_view points, kmeans_options options) const;
};

/// Those that this build has.
std::vector<route> all_routes();

class on_each_route : public ::testing::TestWithParam<route> {
 protected:
  void SetUp() override { TESSERA_NEEDS_ROUTE(GetParam()); }
  static bool on_gpu() { return GetParam().on_gpu(); }
  static bool simulated() { return on_gpu() && gpus_are_simulated(); }
  /// For calls that take no route: its first device.
  static execution how() { return {.device = GetParam().ranks.front()}; }
  static kmeans_model run(matrix_view points, const kmeans_options& options) {
    return GetParam().fit(points, options);
  }
};

inline std::ostream& operator<<(std::ostream& out, const route& way) { return out << way.name; }

}  // namespace tessera::testing

#define TESSERA_ON_EACH_ROUTE(suite)                                                       \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(::tessera::testing::all_routes()), \
                           ::testing::PrintToStringParamName())
