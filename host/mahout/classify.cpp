#include "host/mahout/classify.hpp"

#include <algorithm>

#include "host/mahout/text.hpp"

namespace tessera::mahout {
namespace {

using sequence::stored_vector;

/// Records are encoded in parallel, this much at a time.
constexpr index_t slice_bytes = 8 << 20;

double affinity(double distance) { return 1 / (1 + distance); }

double membership_of(const stored_vector& vector, double nearest, const std::vector<cluster>& clusters,
                     measure distance) {
  const std::vector<double> row = cluster_vector::of(vector).values;
  double total = 0;
  for (const cluster& each : clusters) total += affinity(distance.distance(row, each.center.values));
  return affinity(nearest) / total;
}

std::optional<std::string> name_of(const stored_vector& vector, std::string_view key_class,
                                   std::string_view key, bool key_wins) {
  const bool key_names = key_class == sequence::text_class || key_class == sequence::int_class;
  if (key_names && (key_wins || !vector.name())) return sequence::to_modified_utf8(to_text(key_class, key));
  return std::optional<std::string>(vector.name());
}

}  // namespace

void classify(points& input, const std::vector<cluster>& clusters, measure distance,
              const job_options& options, const execution& how, const point_sink& take) {
  const bool needs_membership = options.sequential || options.outlier_threshold > 0;
  std::vector<std::string> records(slice_bytes / (input.shape().columns * 8 + 128) + 1);

  // The labelled rows are dense and have no keys, so their records are read once more, from the cache.
  const auto encode_slice = [&](const points::part& part, index_t first, std::span<const double> distances) {
    const index_t begin = first - part.first;
    part.file->visit(
        begin, std::ssize(distances), [&](index_t row, std::string_view key, const stored_vector& vector) {
          const double nearest = distance.in_own_units(distances[row - begin]);
          const double membership = needs_membership ? membership_of(vector, nearest, clusters, distance) : 1;
          records[row - begin].clear();
          if (membership < options.outlier_threshold) return;
          sequence::encoder out(records[row - begin]);
          encode_point(out, vector, name_of(vector, part.file->head().key_class, key, options.sequential),
                       options.sequential ? membership : 1, nearest);
        });
  };

  const auto take_batch = [&](index_t first, std::span<const label_t> labels,
                              std::span<const double> distances) {
    for (index_t done = 0; done < std::ssize(labels);) {
      const points::part& part = input.part_of(first + done);
      const index_t count = std::min(
          {std::ssize(labels) - done, std::ssize(records), part.first + part.file->rows() - (first + done)});
      encode_slice(part, first + done, distances.subspan(done, count));
      for (index_t i = 0; i < count; ++i)
        if (!records[i].empty())
          take(&part - input.parts().data(), clusters[labels[done + i]].id, records[i]);
      done += count;
    }
  };
  predict(input, centers_of(clusters), take_batch, {.metric = distance.metric(), .distances = true}, how);
}

}  // namespace tessera::mahout
