#include "host/kmeans/center_store.hpp"

#include <tessera/error.hpp>

#include "host/points/download.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/format.hpp"

namespace tessera {

center_matrix checked_centers(const queue& on, const std::string& argument, matrix_view given,
                              dtype rounded_to, tessera::metric metric) {
  if (given.rows() == 0) return {};
  center_matrix centers = widened(on, given);
  kernels::value_stats found;
  kernels::backend_for(device::cpu()).validate(on, centers.table().as_rows(), limits_of(metric), &found);
  for (index_t row = 0; row < given.rows(); ++row) {
    const std::span<double> center = centers[row];
    for (index_t j = 0; rounded_to == dtype::float32 && j < given.columns(); ++j) {
      const auto rounded = static_cast<float>(center[j]);
      if (std::isinf(rounded) && std::isfinite(center[j]))
        refuse({errc::out_of_range, argument, row, j},
               formatted("{} does not fit the float32 centers of these points", center[j]));
      center[j] = rounded;
    }
    if (metric == metric::cosine || row == found.first_bad_row) check_row(argument, row, center, metric);
  }
  return centers;
}

center_store::center_store(const queue& on, int k, int capacity, int columns, dtype type,
                           tessera::metric metric)
    : on_(on),
      stored_(on.zeros<std::byte>(center_matrix::bytes_for(capacity, columns))),
      reference_(on.zeros<std::byte>(metric == metric::cosine ? static_cast<index_t>(stored_.size()) : 0)),
      state_{{stored_.as<double>(), k, columns},
             {(metric == metric::cosine ? reference_ : stored_).as<double>(), k, columns,
              kernels::formula_of(metric)},
             type == dtype::float32} {}

void center_store::set(int first, center_matrix rows) {
  const int count = rows.rows();
  for (int row = 0; state_.single_precision && row < count; ++row)
    for (double& value : rows[row]) value = state_.rounded({value});
  on_.copy(state_.stored[first], rows.bytes().data(), rows.bytes().size());
  if (!state_.spherical()) return;

  for (int row = 0; row < count; ++row) {
    const std::span<double> center = rows[row];
    const double norm =
        std::sqrt(sum_of_squares(kernels::serial_team{}, rows.columns(), [&](int j) { return center[j]; }));
    for (double& value : center) value /= norm;
  }
  on_.copy(state_.reference[first], rows.bytes().data(), rows.bytes().size());
}

}  // namespace tessera
