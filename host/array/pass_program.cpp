#include "host/array/pass_program.hpp"

#include <cmath>
#include <functional>
#include <map>

namespace tessera::detail {
namespace {

namespace tiled = kernels::tiled;

void begin_pass(pass_program& program, int target, int extra_rows) {
  program.passes.push_back({target, extra_rows, static_cast<int>(program.taps.size()), 0});
}

void add_tap(pass_program& program, int offset, double weight) {
  program.taps.push_back({offset, static_cast<float>(weight), weight});
  ++program.passes.back().taps;
}

}  // namespace

int inset_of(const tiled::window_shape& window, int row) {
  if (!window.is_disk || row >= window.height) return 0;
  const int radius = window.top;
  return radius - static_cast<int>(std::sqrt(radius * radius - (row - radius) * (row - radius)));
}

pass_program by_rows_then_columns(const tiled::pass_job& job, std::span<const double> row_weights,
                                  std::span<const double> column_weights) {
  const tiled::window_shape& window = job.window;
  std::map<int, std::vector<int>, std::greater<>> rows_by_inset;
  for (int row = 0; row < window.height; ++row) rows_by_inset[inset_of(window, row)].push_back(row);

  // From the narrowest rows to the widest: widen the row folds, then add those rows to the totals.
  pass_program program;
  int covered_inset = window.width;
  for (const auto& [inset, rows] : rows_by_inset) {
    const bool continues = !program.passes.empty();
    begin_pass(program, job.row_folds, window.height - 1);
    if (continues) add_tap(program, job.row_folds, 1);
    for (int column = inset; column < window.width - inset; ++column)
      if (column < covered_inset || column >= window.width - covered_inset)
        add_tap(program, column, column_weights[column]);
    covered_inset = inset;

    begin_pass(program, job.totals, 0);
    if (continues) add_tap(program, job.totals, 1);
    for (const int row : rows) add_tap(program, job.row_folds + row * job.pitch, row_weights[row]);
  }
  return program;
}

pass_program by_cells(const tiled::pass_job& job, std::span<const double> weights) {
  pass_program program;
  begin_pass(program, job.totals, 0);
  for (int row = 0; row < job.window.height; ++row)
    for (int column = 0; column < job.window.width; ++column)
      if (const double weight = weights[row * job.window.width + column]; weight != 0)
        add_tap(program, row * job.pitch + column, weight);
  return program;
}

}  // namespace tessera::detail
