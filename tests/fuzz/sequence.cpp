#include <tessera/error.hpp>

#include "host/io/formats/sequence/reader.hpp"
#include "host/io/formats/sequence/vector_file.hpp"
#include "host/mahout/writables.hpp"
#include "tests/fuzz/harness.hpp"

namespace tessera::fuzzing {
namespace {

namespace sequence = io::sequence;

/// Sparse vectors may rightly claim far more than their file holds, up to `max_dimension`.
constexpr index_t widest_dense_copy = 1 << 10;

void decode_cluster(std::string_view value_class, std::string_view value) {
  sequence::decoder in(value);
  if (value_class == mahout::cluster_class) in.utf();
  in.utf();
  in.bytes(sizeof(std::int32_t) + 2 * sizeof(index_t));
  if (sequence::stored_vector(in).dimension() <= widest_dense_copy)
    mahout::decode_cluster(value_class, value);
}

}  // namespace

void fuzz(std::string_view bytes) {
  const unsigned choice = take_choice(bytes);
  const sequence::shared_file file =
      sequence::open_shared(file_with(bytes, ".seq"), std::make_shared<spill_space>());
  sequence::record_reader reader(file);
  const std::string& values = reader.head().value_class;
  index_t records = 0;
  if (values == sequence::vector_class) {
    // A fine index is built from guesses at sync entries.
    const sequence::vector_file vectors(file, 1, {.mark_bytes = 16, .piece_bytes = 20 + choice});
    if (vectors.columns() <= widest_dense_copy && vectors.rows() > 0)
      check_binary_table(bytes, ".seq", choice);
    reader.for_each([&](const sequence::record&) { ++records; });
    require(records == vectors.rows());
    return;
  }
  reader.for_each([&](const sequence::record& next) {
    if (mahout::holds_clusters(values)) decode_cluster(values, next.value);
    if (values == mahout::policy_class) mahout::decode_policy(next.value);
    if (values == mahout::point_class)
      sequence::from_modified_utf8(mahout::decode_point(next.value).vector.name().value_or(""));
  });
}

}  // namespace tessera::fuzzing
