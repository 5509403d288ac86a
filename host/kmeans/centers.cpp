#include "host/kmeans/centers.hpp"

#include <tessera/error.hpp>

#include "host/kmeans/checks.hpp"
#include "host/points/download.hpp"
#include "host/runtime/format.hpp"

namespace tessera {

std::vector<double> checked_centers(const queue& on, std::string_view name, matrix_view given,
                                    dtype rounded_to, metric measure) {
  if (given.rows() == 0) return {};
  const int pitch = kernels::pitch_of(static_cast<int>(given.columns()));
  std::vector<double> values = widened(on, given, pitch);
  kernels::value_stats found;
  kernels::cpu::validate(on, {values.data(), dtype::float64, static_cast<int>(given.rows()), pitch, pitch},
                         limits_of(measure), &found);
  for (index_t row = 0; row < given.rows(); ++row) {
    const std::span center(&values[row * pitch], given.columns());
    for (index_t j = 0; rounded_to == dtype::float32 && j < given.columns(); ++j) {
      const auto rounded = static_cast<float>(center[j]);
      if (std::isinf(rounded) && std::isfinite(center[j]))
        throw input_error(
            formatted("{}: row {}, column {}: {} does not fit the float32 centers of these points", name, row,
                      j, center[j]));
      center[j] = rounded;
    }
    if (measure == metric::cosine || row == found.first_bad_row) check_row(name, row, center, measure);
  }
  return values;
}

matrix unpadded(std::span<const double> rows, int columns, dtype type) {
  const int pitch = kernels::pitch_of(columns);
  matrix result(type, std::ssize(rows) / pitch, columns);
  const auto copy_to = [&](auto out) {
    for (index_t row = 0; row < result.rows(); ++row)
      std::copy_n(&rows[row * pitch], columns, &out[row * columns]);
  };
  if (type == dtype::float32)
    copy_to(result.values<float>());
  else
    copy_to(result.values<double>());
  return result;
}

void repeat_up_to(std::vector<double>& rows, int count, int columns) {
  const std::size_t distinct = rows.size();
  rows.resize(index_t{count} * kernels::pitch_of(columns));
  for (std::size_t i = distinct; i < rows.size(); ++i) rows[i] = rows[i - distinct];
}

center_store::center_store(const queue& on, int k, int capacity, int columns, dtype type, metric measure)
    : on_(on),
      stored_(on.zeros<double>(index_t{capacity} * kernels::pitch_of(columns))),
      reference_(on.zeros<std::byte>(measure == metric::cosine ? static_cast<index_t>(stored_.size()) : 0)),
      state_{{stored_.as<double>(), k, columns},
             {(measure == metric::cosine ? reference_ : stored_).as<double>(), k, columns,
              kernels::formula_of(measure)},
             type == dtype::float32} {}

void center_store::set(int first, std::span<const double> rows) {
  if (!state_.single_precision && !state_.spherical())
    return on_.copy(state_.stored[first], rows.data(), rows.size_bytes());
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](double value) { return state_.rounded({value}); });
  on_.copy(state_.stored[first], values.data(), rows.size_bytes());
  if (!state_.spherical()) return;

  const int pitch = kernels::pitch_of(state_.stored.columns);
  for (auto center = values.begin(); center != values.end(); center += pitch) {
    const double norm =
        std::sqrt(sum_of_squares(kernels::serial_team{}, pitch, [&](int j) { return center[j]; }));
    std::transform(center, center + pitch, center, [&](double value) { return value / norm; });
  }
  on_.copy(state_.reference[first], values.data(), rows.size_bytes());
}

std::vector<double> center_store::download() const {
  return on_.download(state_.stored.values,
                      index_t{state_.stored.k} * kernels::pitch_of(state_.stored.columns));
}

}  // namespace tessera
