// Public clustering benchmarks, whose errors others have computed.
#include <fstream>
#include <map>
#include <sstream>

#include <tessera/io.hpp>

#include "tests/kmeans/oracle.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

std::filesystem::path path_of(const std::string& name) { return test_data() / "clustering" / name; }
matrix read_set(const std::string& name) { return read_table(path_of(name + ".txt")).values; }

enum error_column { best_known = 4, from_truth = 6 };

/// For each set that has a truth.
std::map<std::string, double> published_errors(error_column column) {
  std::map<std::string, double> errors;
  std::ifstream table(path_of("BEST_SSE.tsv"));
  std::string line;
  for (std::getline(table, line); std::getline(table, line);) {
    std::istringstream cells(line);
    std::string row[7];
    for (std::string& cell : row) std::getline(cells, cell, '\t');
    if (row[from_truth] != "NA") errors[row[0]] = std::stod(row[column]);
  }
  return errors;
}

/// The published centroids, or else the means of the published labels.
matrix truth_of(const std::string& name, const matrix& points) {
  if (exists(path_of(name + "-gt.txt"))) return read_set(name + "-gt");
  std::vector<label_t> labels;
  for (const double label : values_of(read_set(name + "-labels")))
    labels.push_back(static_cast<label_t>(label) - 1);
  const index_t k = std::ranges::max(labels) + 1;
  const std::vector<double> means = oracle::means(points, labels, k, {}, dtype::float64);
  return make_rows(dtype::float64, k, points.columns(),
                   [&](index_t i, index_t j) { return means[i * points.columns() + j]; });
}

class PublishedSets : public on_each_device {};
TESSERA_ON_EACH_DEVICE(PublishedSets);

TEST_P(PublishedSets, LloydFromTheTruthEndsAtTheKnownError) {
  TESSERA_NEEDS_TEST_DATA();
  const auto errors = published_errors(from_truth);
  ASSERT_EQ(errors.size(), 12U);
  for (const auto& [name, error] : errors) {
    SCOPED_TRACE(name);
    const matrix points = read_set(name);
    const kmeans_model model = kmeans(
        points, {.initial_centers = truth_of(name, points), .max_iterations = 3000, .tolerance = 0}, how());
    EXPECT_TRUE(model.converged);
    EXPECT_LT(model.iterations, 100);
    EXPECT_NEAR(model.inertia, error, 1e-12 * error);
  }
}

TEST(DefaultOptions, FindTheBestKnownClusteringOfEachPublishedSet) {
  TESSERA_NEEDS_TEST_DATA();
  for (const auto& [name, error] : published_errors(best_known)) {
    const matrix points = read_set(name);
    const index_t k = truth_of(name, points).rows();
    for (std::uint64_t seed = 0; seed < 5; ++seed)
      EXPECT_LT(kmeans(points, {.k = k, .seed = seed}, {device::cpu()}).inertia, 1.001 * error)
          << name << ", seed " << seed;
  }
}

}  // namespace
}  // namespace tessera::testing
