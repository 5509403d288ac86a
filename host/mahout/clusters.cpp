#include "host/mahout/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/io/formats/sequence/reader.hpp"
#include "host/mahout/reservoir.hpp"
#include "host/mahout/text.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/format.hpp"

namespace tessera::mahout {
namespace {

namespace fs = std::filesystem;

bool is_finite(const cluster_vector& vector) {
  return std::ranges::all_of(vector.values, [](double value) { return std::isfinite(value); });
}

bool is_count(double value) { return value >= 0 && value <= 0x1p53; }

void check_initial(const cluster& start, const cluster& first, index_t dimension) {
  if (std::ssize(start.center.values) != dimension)
    throw input_error(
        formatted("the dimension is {}, but the input's is {}", start.center.values.size(), dimension));
  if (measure(start.measure_class) != measure(first.measure_class))
    throw input_error(formatted("the measure is {}, but cluster {} has {}", start.measure_class, first.id,
                                first.measure_class));
  if (!is_finite(start.center) || !is_finite(start.s1) || !is_finite(start.s2))
    throw input_error("its center or sums are not finite");
  if (!is_count(start.s0) || !is_count(static_cast<double>(start.total_observations)))
    throw input_error("its counts are not from 0 to 2^53");
}

cluster observing(const cluster_vector& row, std::int32_t id, measure distance) {
  cluster seed = cluster::at(row, id, distance.class_name());
  seed.s0 = 1;
  seed.s1 = row;
  std::ranges::transform(row.values, seed.s2.values.begin(), [](double value) { return value * value; });
  return seed;
}

}  // namespace

std::vector<fs::path> cluster_files(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(path))
    if (file.filename().string().starts_with("part-") && file.extension() != ".crc") files.push_back(file);
  std::ranges::sort(files);
  return files;
}

std::vector<cluster> read_clusters(const fs::path& path) {
  std::vector<cluster> found;
  for (const fs::path& file : cluster_files(path)) {
    sequence::record_reader reader(sequence::open_shared(file));
    const std::string& held = reader.head().value_class;
    if (!holds_clusters(held)) reader.refuse(formatted("the values are {}, but must be clusters", held));
    reader.for_each([&](const sequence::record& next) { found.push_back(decode_cluster(held, next.value)); });
  }
  if (found.empty()) throw input_error(formatted("{}: there are no clusters in part-* files", path.string()));
  return found;
}

std::vector<cluster> read_initial_clusters(const fs::path& path, index_t dimension) {
  std::vector<cluster> found = read_clusters(path);
  for (cluster& start : found) {
    if (start.is_canopy) start = cluster::at(start.center, start.id, start.measure_class);
    try {
      check_initial(start, found.front(), dimension);
    } catch (const input_error& problem) {
      throw input_error(formatted("{}: cluster {}: {}", path.string(), start.id, problem.what()));
    }
  }
  return found;
}

seeds draw_seeds(const points& input, std::int32_t k, std::int64_t random_seed, measure distance) {
  const index_t rows = input.shape().rows;
  if (rows > std::numeric_limits<std::int32_t>::max())
    throw input_error(
        place_of({.argument = "k"}),
        formatted("there are {} rows, but Mahout's cluster ids end at 2147483647; start from ", rows) +
            message(option_name{"clusters"}));
  seeds drawn;
  for (const std::int32_t row : draw_rows(static_cast<std::int32_t>(rows), k, random_seed)) {
    const points::part& part = input.part_of(row);
    part.file->visit(
        row - part.first, 1, [&](index_t, std::string_view key, const sequence::stored_vector& vector) {
          const std::string& key_class = part.file->head().key_class;
          drawn.keys.push_back(has_text(key_class) ? to_text(key_class, key) : std::to_string(row));
          drawn.clusters.push_back(observing(cluster_vector::of(vector), row, distance));
          check_row("points", row, drawn.clusters.back().center.values, distance.metric());
        });
  }
  return drawn;
}

matrix centers_of(const std::vector<cluster>& clusters) {
  matrix centers(dtype::float64, std::ssize(clusters), std::ssize(clusters.front().center.values));
  auto next = centers.values<double>().begin();
  for (const cluster& each : clusters) next = std::ranges::copy(each.center.values, next).out;
  return centers;
}

}  // namespace tessera::mahout
