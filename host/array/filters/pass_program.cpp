#include "host/array/filters/pass_program.hpp"

#include <cmath>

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
  pass_program program;
  program.taps.reserve(window.height + window.width);

  // From the narrowest rows to the widest: widen the row folds, then add those rows to the totals.
  // Rows of one width lie at both ends of the rows that are left, from `top` to before `bottom`.
  int covered_inset = window.width;
  for (int top = 0, bottom = window.height; top < bottom;) {
    const int inset = inset_of(window, top);
    const bool continues = !program.passes.empty();
    begin_pass(program, job.row_folds, window.height - 1);
    if (continues) add_tap(program, job.row_folds, 1);
    for (int column = inset; column < window.width - inset; ++column)
      if (column < covered_inset || column >= window.width - covered_inset)
        add_tap(program, column, column_weights[column]);
    covered_inset = inset;

    begin_pass(program, job.totals, 0);
    if (continues) add_tap(program, job.totals, 1);
    const auto add_row = [&](int row) {
      add_tap(program, job.row_folds + row * job.pitch, row_weights[row]);
    };
    const int first = top;
    while (top < bottom && inset_of(window, top) == inset) add_row(top++);
    const int mirrored = top < bottom ? top - first : 0;
    for (int row = bottom - mirrored; row < bottom; ++row) add_row(row);
    bottom -= mirrored;
  }
  return program;
}

pass_program by_cells(const tiled::pass_job& job, std::span<const double> weights) {
  pass_program program;
  program.taps.reserve(weights.size());
  begin_pass(program, job.totals, 0);
  for (int row = 0; row < job.window.height; ++row)
    for (int column = 0; column < job.window.width; ++column)
      if (const double weight = weights[row * job.window.width + column]; weight != 0)
        add_tap(program, row * job.pitch + column, weight);
  return program;
}

}  // namespace tessera::detail
