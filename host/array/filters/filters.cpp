// Checks a filter's arguments, and turns it into a job for the median or the pass kernels.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <tessera/array/filters.hpp>

#include "host/array/checks.hpp"
#include "host/array/filters/window.hpp"
#include "host/array/views/layout.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/queue.hpp"
#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/staging.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera::detail {
namespace {

namespace tiled = kernels::tiled;
using tiled::window_shape;

/// Returns e^x for each x in [0, 32] by its Taylor series, since libm's last bit depends on the machine.
std::vector<double> exponentials(const std::vector<double>& xs) {
  std::vector<double> sums(xs.size(), 1);
  // The series advance together, which hides the latency of their divisions.
  for (int term = 128; term > 0; --term)
    for (std::size_t i = 0; i < xs.size(); ++i) sums[i] = 1 + sums[i] * xs[i] / term;
  return sums;
}

std::vector<double> gaussian_weights(double sigma, int size) {
  if (size == 1) return {1};
  const int radius = size / 2;
  std::vector<double> exponents(radius + 1);
  for (int offset = 0; offset <= radius; ++offset) exponents[offset] = offset * offset / (2 * sigma * sigma);
  const std::vector<double> powers = exponentials(exponents);
  std::vector<double> weights(size);
  for (int i = 0; i < size; ++i) weights[i] = 1 / powers[std::abs(i - radius)];
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

/// Returns whether float32 holds all of a weight's leading digits, and the headroom that it needs.
bool suits_float32(double weight) {
  return weight == 0 || (std::abs(weight) >= 0x1p-126 && std::abs(weight) <= 0x1p64);
}

/// Returns a power of two that is at least 2 * sum(|weight|).
double headroom_for(const std::vector<double>& weights) {
  double total = 1;
  for (const double weight : weights) total += std::abs(weight);
  return kernels::power_of_two(std::ilogb(std::fmin(total, 0x1p1000)) + 2);
}

/// The passes and taps that make up a `pass_filter`.
struct pass_program {
  std::vector<tiled::pass> passes;
  std::vector<tiled::tap> taps;

  void begin_pass(int target, int extra_rows) {
    passes.push_back({target, extra_rows, static_cast<int>(taps.size()), 0});
  }

  void add_tap(int offset, double weight) {
    taps.push_back({offset, static_cast<float>(weight), weight});
    ++passes.back().taps;
  }
};

/// Returns how many cells a window leaves out at each end of a row. A disk's columns have the same insets.
int inset_of(const window_shape& window, int row) {
  if (!window.is_disk || row >= window.height) return 0;
  const int radius = window.top;
  return radius - static_cast<int>(std::sqrt(radius * radius - (row - radius) * (row - radius)));
}

/// Folds along rows, then down columns. The weight of a cell is that of its row times that of its column.
/// A disk takes two passes for each distinct row width, so its cost grows with the radius, not the area.
pass_program by_rows_then_columns(const tiled::pass_job& job, std::span<const double> row_weights,
                                  std::span<const double> column_weights) {
  const window_shape& window = job.window;
  pass_program program;
  program.taps.reserve(window.height + window.width);

  // From the narrowest rows to the widest: widen the row folds, then add those rows to the totals.
  // Rows of one width lie at both ends of the rows that are left, from `top` to before `bottom`.
  int covered_inset = window.width;
  for (int top = 0, bottom = window.height; top < bottom;) {
    const int inset = inset_of(window, top);
    const bool continues = !program.passes.empty();
    program.begin_pass(job.row_folds, window.height - 1);
    if (continues) program.add_tap(job.row_folds, 1);
    for (int column = inset; column < window.width - inset; ++column)
      if (column < covered_inset || column >= window.width - covered_inset)
        program.add_tap(column, column_weights[column]);
    covered_inset = inset;

    program.begin_pass(job.totals, 0);
    if (continues) program.add_tap(job.totals, 1);
    const auto add_row = [&](int row) { program.add_tap(job.row_folds + row * job.pitch, row_weights[row]); };
    const int first = top;
    while (top < bottom && inset_of(window, top) == inset) add_row(top++);
    const int mirrored = top < bottom ? top - first : 0;
    for (int row = bottom - mirrored; row < bottom; ++row) add_row(row);
    bottom -= mirrored;
  }
  return program;
}

/// Makes one pass over all cells whose row-major weight is not 0.
pass_program by_cells(const tiled::pass_job& job, std::span<const double> weights) {
  pass_program program;
  program.taps.reserve(weights.size());
  program.begin_pass(job.totals, 0);
  for (int row = 0; row < job.window.height; ++row)
    for (int column = 0; column < job.window.width; ++column)
      if (const double weight = weights[row * job.window.width + column]; weight != 0)
        program.add_tap(row * job.pitch + column, weight);
  return program;
}

void check_elements(dtype type, const filter_options& options) {
  if (type != dtype::uint8 && type != dtype::uint16 && type != dtype::float32 && type != dtype::float64)
    refuse("filter: the elements are {}, but must be uint8, uint16, float32 or float64", to_string(type));
  const double highest = type == dtype::uint8 ? 255 : 65535;
  const bool is_integer = type == dtype::uint8 || type == dtype::uint16;
  if (is_integer && options.fill != std::clamp(std::floor(options.fill), 0.0, highest))
    refuse("filter: the fill value is {}, which {} cannot hold", options.fill, to_string(type));
}

/// One run of a filter: the image as a stack of planes, and the window on them.
class filter_run {
 public:
  filter_run(const chunking& image, dtype type, const placed_window& placed, const filter_options& options)
      : image_(image), type_(type), options_(options) {
    check_elements(type, options);
    place(placed.window, placed.axes);
  }

  strided operator()(const window_filter& filter) {
    if (filter.kind == window_statistic::median) return run_median();

    const std::vector<double> ones(std::max(window_.height, window_.width), 1);
    const tiled::pass_job job = filter.kind == window_statistic::mean ? lay_out_average(area())
                                : filter.kind == window_statistic::minimum
                                    ? lay_out({.op = tiled::fold_op::minimum})
                                    : lay_out({.op = tiled::fold_op::maximum});
    return run_passes(job, by_rows_then_columns(job, ones, ones));
  }

  strided operator()(const gaussian_blur& blur) {
    std::vector<double> down = gaussian_weights(blur.sigma, window_.height);
    std::vector<double> across =
        window_.width == window_.height ? down : gaussian_weights(blur.sigma, window_.width);
    // Differences from the center pixel suffer cancellation unless that pixel has enough of the weight.
    const bool by_differences = type_ == dtype::float32 && options_.border != border::crop && blur.sigma <= 8;
    // With larger weights, the products of subnormal pixels keep all the digits that the result has.
    const double gain = by_differences || type_ == dtype::float64 ? tiled::average_gain : 1;
    for (double& weight : down) weight *= gain;
    for (double& weight : across) weight *= gain;
    const tiled::pass_job job =
        lay_out_average(gain * gain, by_differences ? tiled::fold_op::average : tiled::fold_op::weighted_sum);
    return run_passes(job, by_rows_then_columns(job, down, across));
  }

  strided operator()(const convolution& filter) {
    // A convolution flips its weights along both axes.
    std::vector<double> weights = filter.weights.to_vector();
    std::ranges::reverse(weights);
    window_.top = window_.height - 1 - window_.top;
    window_.left = window_.width - 1 - window_.left;
    const tiled::pass_job job =
        lay_out({.op = tiled::fold_op::weighted_sum,
                 .sums_in_float64 = type_ != dtype::float32 || !std::ranges::all_of(weights, suits_float32),
                 .headroom = headroom_for(weights)});
    return run_passes(job, by_cells(job, weights));
  }

 private:
  /// Chooses the planes and the window, and allocates the result.
  void place(footprint shape, dims axes) {
    result_ = allocate_like(image_.array, image_.array.element_size);

    chunking in = image_;
    strided out = result_;
    if (axes.size() == 1) {
      // The kernels work on planes, so a line borrows an axis along which the window has one cell.
      if (in.array.rank() == 1) {
        in.array = with_split(insert_axis(in.array, 0), in.array.split + 1);
        out = insert_axis(out, 0);
        axes = {1};
      }
      const index_t last = in.array.rank() - 1;
      shape = axes[0] == last ? footprint{1, shape.width} : footprint{shape.width, 1};
      axes = {std::min(axes[0], last - 1), last};
    }
    const int height = shape.height;
    const int width = shape.width;
    window_ = {height, width, height / 2, width / 2, shape.is_disk};
    planes_ = over_axes(in, axes, {window_.top, window_.left});
    out_planes_ = over_axes(out, axes);
  }

  int area() const {
    int cells = 0;
    for (int row = 0; row < window_.height; ++row) cells += window_.width - 2 * inset_of(window_, row);
    return cells;
  }

  strided run_median() const {
    tiled::median_job job = {window_, area(), options_.border, options_.fill};
    for (int row = 0; row < window_.height; ++row) job.insets[row] = inset_of(window_, row);
    tiled::on_device_of(result_, tiled::cpu::median, tiled::cuda::median)(planes_, out_planes_, type_, job);
    return result_;
  }

  /// A plain float32 sum could leave the range of its values, or lose the smallest of them.
  tiled::pass_job lay_out_average(double total_weight, tiled::fold_op op = tiled::fold_op::weighted_sum) {
    return lay_out({.op = op,
                    .sums_in_float64 = type_ != dtype::uint8 && op != tiled::fold_op::average,
                    .divisor = total_weight,
                    .headroom = headroom_for({total_weight}),
                    .is_average = true});
  }

  /// Completes a job with the window, and sizes the planes in a team's scratch.
  tiled::pass_job lay_out(tiled::pass_job job) {
    job.window = window_;
    job.mode = options_.border;
    job.fill = options_.fill;
    job.divides_by_coverage = job.is_average && options_.border == border::crop;
    const index_t total_size = job.total_size(type_);
    piece_ = fit_piece(planes_, tiled::pass_piece(result_.how, window_, planes_.plan[1], total_size),
                       window_.margin());
    job.pitch = kernels::round_up(piece_[1] + window_.width - 1, tiled::line_bytes / total_size);
    const index_t short_plane = (piece_[0] + tiled::slack_rows) * job.pitch;
    const index_t tall_plane = short_plane + (window_.height - 1) * job.pitch;
    // The CPU's passes may overwrite their source, which only a disk reads again.
    const bool in_place = !result_.how.device.is_cuda() && !window_.is_disk;
    job.row_folds = in_place ? 0 : tall_plane;
    job.totals = in_place ? 0 : 2 * tall_plane;
    job.coverage = in_place ? tall_plane : job.totals + short_plane;
    job.scratch_elements = job.coverage + (job.divides_by_coverage ? short_plane : 0);
    return job;
  }

  strided run_passes(tiled::pass_job job, const pass_program& program) const {
    job.passes = program.passes.data();
    job.pass_count = std::ssize(program.passes);
    job.taps = program.taps.data();
    const queue work(result_.how);
    buffer passes, taps;
    if (work.where().is_cuda()) {
      passes = work.upload(program.passes);
      taps = work.upload(program.taps);
      job.passes = passes.as<tiled::pass>();
      job.taps = taps.as<tiled::tap>();
    }
    tile_job tiles = plan_tiles(planes_, out_planes_, piece_);
    tiles.scratch_bytes = scratch_size<std::byte>(job.scratch_elements * job.total_size(type_));
    tiled::on_device_of(tiles, tiled::cpu::run_passes, tiled::cuda::run_passes)(tiles, type_, job);
    return result_;
  }

  const chunking& image_;
  dtype type_;
  const filter_options& options_;
  window_shape window_ = {};
  strided result_;
  chunking planes_;
  strided out_planes_;
  dims piece_;
};

}  // namespace

strided apply_filter(const chunking& image, dtype type, const filter_kind& kind,
                     const filter_options& options) {
  const default_float_mode mode;
  const placed_window placed = place_window(unchunk(image).shape, kind, options.axes);
  if (type != dtype::uint8 || !placed.widens_bytes)
    return std::visit(filter_run(image, type, placed, options), kind);

  check_elements(type, options);
  const chunking wider = with_elements(image, convert(image.array, type, dtype::uint16, false));
  return convert(apply_filter(wider, dtype::uint16, kind, options), dtype::uint16, type, false);
}

}  // namespace tessera::detail
