#include "host/apps/cli/plot_sampler.hpp"

#include <algorithm>

#include "host/apps/cli/launch.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

std::vector<std::string> names_of_used(const column_choice& columns) {
  std::vector<std::string> names;
  names.reserve(columns.used.size());
  for (const index_t column : columns.used)
    names.push_back(columns.names.empty() || columns.names[column].empty() ? formatted("column {}", column)
                                                                           : columns.names[column]);
  return names;
}

}  // namespace

plot_sampler::plot_sampler(file_source& points) : points_(points) {
  const source_shape own = points.shape();
  const row_tally rows = tally(own.rows);
  first_row_ = rows.before;
  own_rows_ = plot::rows_to_draw(rows.total, own.columns);
  std::erase_if(own_rows_, [&](index_t row) { return row < first_row_ || row >= first_row_ + own.rows; });
}

void plot_sampler::take_labels(index_t first_row, std::span<const label_t> labels) {
  while (labels_.size() < own_rows_.size() && own_rows_[labels_.size()] < first_row + std::ssize(labels))
    labels_.push_back(labels[own_rows_[labels_.size()] - first_row]);
}

// Rows near each other are read at once, since a format may decode a whole block for each read.
std::vector<double> plot_sampler::read_own_rows() {
  const source_shape own = points_.shape();
  const index_t piece_rows =
      std::max<index_t>((1 << 20) / (own.columns * static_cast<index_t>(size_of(own.type))), 1);
  matrix piece(own.type, std::min(piece_rows, own.rows), own.columns);
  std::vector<double> values;
  values.reserve(own_rows_.size() * own.columns);
  for (auto row = own_rows_.begin(); row != own_rows_.end();) {
    const index_t top = *row;
    const auto end = std::lower_bound(row, own_rows_.end(), top + piece_rows);
    points_.read(top - first_row_, end[-1] - top + 1, piece.data(), nullptr);
    for (; row != end; ++row)
      for (index_t j = 0; j < own.columns; ++j) values.push_back(piece(*row - top, j));
  }
  return values;
}

plot::row_sample plot_sampler::finish() {
  const process_share ranks = share_of_input();
  const auto gather = [&](const std::vector<double>& own) {
    return ranks.size > 1 ? ranks.gather(own) : own;
  };
  const auto values = std::make_shared<std::vector<double>>(gather(read_own_rows()));
  const std::vector<double> labels = gather({labels_.begin(), labels_.end()});
  return {matrix({values, values->data()}, dtype::float64, std::ssize(labels), points_.shape().columns),
          {labels.begin(), labels.end()},
          names_of_used(points_.files().front()->columns)};
}

}  // namespace tessera::cli
