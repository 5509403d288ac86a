#include "host/apps/cli/joined_column.hpp"

#include "host/apps/cli/launch.hpp"

namespace tessera::cli {

joined_column::joined_column(outputs& results, std::filesystem::path target, dtype type, index_t own_rows,
                             const execution& how)
    : results_(results),
      target_(std::move(target)),
      shape_{type, tally(own_rows).total, 1},
      threads_(how.threads) {
  if (const std::optional<rank_group>& ranks = launched_ranks())
    stream_.emplace(*ranks, [this](std::span<const std::byte> bytes) {
      writer()({bytes.data(), shape_.type, static_cast<index_t>(bytes.size() / size_of(shape_.type)), 1});
    });
}

const std::function<void(matrix_view)>& joined_column::writer() {
  if (!writer_) writer_ = results_.open_table(target_, shape_, {.as_vector = true, .threads = threads_});
  return writer_;
}

void joined_column::write(matrix_view values) {
  if (!stream_) return writer()(values);
  stream_->write({static_cast<const std::byte*>(values.data()), values.rows() * size_of(shape_.type)});
}

void joined_column::finish() {
  if (stream_) stream_->finish();
  if (is_first_rank()) writer();  // Even an output without rows needs its file.
}

}  // namespace tessera::cli
