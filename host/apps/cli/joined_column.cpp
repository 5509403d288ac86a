#include "host/apps/cli/joined_column.hpp"

#include <algorithm>

#include "host/apps/cli/launch.hpp"
#include "host/comm/membership.hpp"

namespace tessera::cli {

joined_column::joined_column(outputs& results, std::filesystem::path target, dtype type, index_t own_rows,
                             const execution& how)
    : results_(results),
      target_(std::move(target)),
      shape_{type, tally(own_rows).total, 1},
      threads_(how.threads) {
  if (!is_first_rank()) kept_.emplace(how.scratch);
}

io::table_writer& joined_column::writer() {
  if (!writer_)
    writer_.emplace(results_.open(target_), shape_, write_options{.as_vector = true, .threads = threads_});
  return *writer_;
}

void joined_column::write(matrix_view values) {
  if (!kept_) return writer().write(values);
  const auto bytes = static_cast<index_t>(values.rows() * size_of(shape_.type));
  kept_->write(std::exchange(kept_bytes_, kept_bytes_ + bytes), values.data(), bytes);
}

void joined_column::finish() {
  if (const std::optional<rank_group>& ranks = launched_ranks()) {
    constexpr index_t piece_bytes = 8 << 20;
    const queue host({.device = device::cpu()});
    const buffer piece(piece_bytes);
    const std::vector<index_t> kept = ranks->member().gather(std::vector{kept_bytes_});
    for (int sender = 1; sender < ranks->size(); ++sender)
      for (index_t done = 0; done < kept[sender]; done += piece_bytes) {
        const auto bytes = static_cast<std::size_t>(std::min(piece_bytes, kept[sender] - done));
        std::vector<parcel> out;
        std::vector<parcel> in;
        if (kept_ && ranks->rank() == sender) {
          kept_->read(done, piece.data(), bytes);
          out.push_back({0, piece.data(), bytes});
        }
        if (!kept_) in.push_back({sender, piece.data(), bytes});
        ranks->member().exchange(host, out, in);
        if (!kept_)
          writer().write({piece.data(), shape_.type, static_cast<index_t>(bytes / size_of(shape_.type)), 1});
      }
  }
  if (!kept_) writer().finish();
}

}  // namespace tessera::cli
