#pragma once
#include <algorithm>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "host/runtime/spill_store.hpp"

namespace tessera::io {

/// The ascending numbers of the rows that were left out of a file. There may be more than memory holds.
class dropped_rows {
 public:
  explicit dropped_rows(std::shared_ptr<spill_space> space)
      : store_(std::make_unique<spill_store>(std::move(space))) {}

  void append(std::span<const index_t> rows) { store_->append(rows.data(), std::ssize(rows) * entry); }
  void trim() { store_->trim(); }

  index_t count() const { return store_->size() / entry; }

  index_t at(index_t index) const {
    index_t row = 0;
    store_->read(index * entry, &row, entry);
    return row;
  }

  /// The file's row for a row that was kept.
  index_t file_row(index_t kept) const {
    return kept + count_while([&](index_t before, index_t row) { return row - before <= kept; });
  }

  index_t count_before(index_t end) const {
    return count_while([&](index_t, index_t row) { return row < end; });
  }

  std::vector<index_t> between(index_t begin, index_t end) const {
    const index_t first = count_before(begin);
    std::vector<index_t> rows(count_before(end) - first);
    store_->read(first * entry, rows.data(), std::ssize(rows) * entry);
    return rows;
  }

 private:
  static constexpr index_t entry = sizeof(index_t);

  template <class Holds>
  index_t count_while(Holds holds) const {
    const auto indices = std::views::iota(index_t{0}, count());
    const auto end =
        std::ranges::partition_point(indices, [&](index_t index) { return holds(index, at(index)); });
    return static_cast<index_t>(end - indices.begin());
  }

  std::unique_ptr<spill_store> store_;
};

/// Calls `take(first, count)` for each run of rows from `begin` up to `end` that are not among `dropped`.
template <class F>
void for_each_kept_run(index_t begin, index_t end, const std::vector<index_t>& dropped, F take) {
  for (const index_t row : dropped) {
    if (row > begin) take(begin, row - begin);
    begin = row + 1;
  }
  if (end > begin) take(begin, end - begin);
}

}  // namespace tessera::io
