#include "host/points/standardize.hpp"

#include <mutex>

#include <tessera/error.hpp>

#include "host/points/dataset.hpp"
#include "host/points/download.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {
namespace {

constexpr index_t chunk_values = 1 << 16;
constexpr index_t scaled_piece_bytes = 4 << 20;

execution on_the_cpu(execution how) {
  how.device = device::cpu();
  return how;
}

/// A budget that is too small is for the fit to refuse, which knows all that is needed.
execution streaming(const execution& how) {
  execution host = on_the_cpu(how);
  host.memory =
      how.device.is_cuda() || how.memory == 0 ? 0 : std::max<std::size_t>(how.memory, scaled_piece_bytes);
  return host;
}

void check_scaling(const column_scaling& scaling, index_t columns) {
  if (std::ssize(scaling.means) != columns || std::ssize(scaling.deviations) != columns)
    refuse({.argument = "scaling"},
           formatted("there are {} means and {} deviations, but the points have {} columns",
                     scaling.means.size(), scaling.deviations.size(), columns));
  for (index_t j = 0; j < columns; ++j)
    if (!std::isfinite(scaling.means[j]) || !std::isfinite(scaling.deviations[j]) ||
        scaling.deviations[j] <= 0)
      refuse(
          {.argument = "scaling", .column = j},
          formatted("the mean is {} and the deviation {}, but they must be finite, and the deviation above 0",
                    scaling.means[j], scaling.deviations[j]));
}

void scale_rows(int threads, matrix_view rows, const column_scaling& scaling, dtype type, void* out) {
  const index_t columns = rows.columns();
  const auto scale_as = [&]<class From, class To>(From, To* to) {
    parallel_for(threads, rows.rows(), chunk_values / columns, [&](index_t begin, index_t end) {
      for (index_t row = begin; row < end; ++row) {
        const auto* from = static_cast<const From*>(rows.row(row));
        for (index_t j = 0; j < columns; ++j)
          to[row * columns + j] =
              static_cast<To>((static_cast<double>(from[j]) - scaling.means[j]) / scaling.deviations[j]);
      }
    });
  };
  visit(rows.type(), [&](auto from) {
    if (type == dtype::float32)
      scale_as(from, static_cast<float*>(out));
    else
      scale_as(from, static_cast<double*>(out));
  });
}

/// Whether values of `type` from `lowest` to `highest` differ by no more than a few roundings could make
/// them.
bool is_rounding_noise(double lowest, double highest, dtype type) {
  // The fewer digits a type has, the fewer of its steps can be spared for noise.
  struct precision {
    dtype type;
    double epsilon;
    double steps;
  };
  constexpr precision floats[] = {{dtype::float64, 0x1p-52, 64},
                                  {dtype::float32, 0x1p-23, 8},
                                  {dtype::float16, 0x1p-10, 2},
                                  {dtype::bfloat16, 0x1p-7, 2}};
  const auto* found = std::ranges::find(floats, type, &precision::type);
  if (found == std::end(floats)) return false;
  const double size = std::max(std::abs(lowest), std::abs(highest));
  // Whole numbers that the type holds without gaps are counts or times, however large.
  if (lowest == std::floor(lowest) && highest == std::floor(highest) && size * found->epsilon <= 2)
    return false;
  return highest - lowest <= found->steps * found->epsilon * size;
}

/// Passes over the rows that have weight, whose results do not depend on the order of the rows.
class column_meter {
 public:
  column_meter(const job& work, row_source& source)
      : job_(streaming(work.queue.how()), work.ranks),
        data_(job_, source, shape_of_job(work, source), {.most_passes = 1, .single_pass = true}),
        columns_(data_.shape().columns) {
    job_.progress = work.progress;
  }

  dtype type() const { return data_.shape().type; }

  /// The highest value of each column, then the highest weight, then the negated lowest of each column.
  std::vector<double> extremes() {
    return fold_rows(
        2 * columns_ + 1, -HUGE_VAL, [](double a, double b) { return std::max(a, b); },
        [columns = columns_](double* highest, const double* point, double weight) {
          highest[columns] = std::max(highest[columns], weight);
          for (int j = 0; j < columns; ++j) highest[j] = std::max(highest[j], point[j]);
          for (int j = 0; j < columns; ++j)
            highest[columns + 1 + j] = std::max(highest[columns + 1 + j], -point[j]);
        });
  }

  /// The weighted means of (value - middle) / span, which is at most 1 in magnitude, or of its square.
  template <bool Squares>
  std::vector<double> means(const column_scaling& frame, double heaviest) {
    constexpr int limbs = 3;
    const int width = kernels::limb_grid::covering({0, 1}, data_.shape().rows).width;
    const kernels::limb_grid grid{2 - limbs * width, width, limbs};
    const index_t pitch = columns_ + 1;
    const std::vector<std::int64_t> sums =
        fold_rows(limbs * pitch, std::int64_t{0}, std::plus(),
                  [&, grid, pitch](std::int64_t* cells, const double* point, double weight) {
                    const auto add = [&](index_t j, double rest) {
                      for (int limb = limbs - 1; limb >= 0; --limb)
                        cells[limb * pitch + j] += grid.take_digit(rest, limb);
                    };
                    const double share = weight / heaviest;
                    for (index_t j = 0; j < pitch - 1; ++j) {
                      const double value = (point[j] - frame.means[j]) / frame.deviations[j];
                      add(j, share * (Squares ? value * value : value));
                    }
                    add(pitch - 1, share);
                  });
    std::vector<double> result(columns_);
    for (int j = 0; j < columns_; ++j)
      result[j] = divide(grid.total(&sums[j], pitch), grid.total(&sums[columns_], pitch)).high;
    return result;
  }

 private:
  template <class Cell, class Join, class Add>
  std::vector<Cell> fold_rows(index_t size, Cell start, Join join, Add add) {
    std::vector<Cell> cells(size, start);
    const auto merge = [&](const std::vector<Cell>& more) {
      for (index_t i = 0; i < std::ssize(more); i += size)
        std::transform(cells.begin(), cells.end(), &more[i], cells.begin(), join);
    };
    std::mutex merging;
    data_.for_each({}, [&](const kernels::point_rows& rows) {
      run_workers(job_.queue.threads(), rows.count, chunk_values / columns_, [&](work_share& work) {
        std::vector<Cell> own(size, start);
        std::vector<double> point(columns_);
        while (const auto chunk = work.claim())
          for (auto row = static_cast<int>(chunk.begin); row < chunk.end; ++row) {
            kernels::visit_point_type(rows.type, [&]<class T>(T) {
              std::transform(rows.row<T>(row), rows.row<T>(row) + columns_, point.begin(),
                             [](T value) { return static_cast<double>(value); });
            });
            if (rows.weight(row) > 0) add(own.data(), point.data(), rows.weight(row));
          }
        const std::scoped_lock lock(merging);
        merge(own);
      });
    });
    merge(job_.ranks.gather(std::exchange(cells, std::vector<Cell>(size, start))));
    return cells;
  }

  job job_;
  dataset data_;
  int columns_;
};

}  // namespace

column_scaling measure_scaling(const job& work, row_source& source) {
  column_meter meter(work, source);
  const std::vector<double> extremes = meter.extremes();
  const std::size_t columns = extremes.size() / 2;
  const double heaviest = extremes[columns];
  if (heaviest <= 0) return {};  // no row counts, which the fit will refuse

  column_scaling frame;
  for (std::size_t j = 0; j < columns; ++j) {
    const double span = extremes[j] + extremes[columns + 1 + j];
    frame.means.push_back(extremes[j] - span / 2);
    frame.deviations.push_back(span > 0 ? span : 1);
  }
  const std::vector<double> offsets = meter.means<false>(frame, heaviest);
  for (std::size_t j = 0; j < columns; ++j) frame.means[j] += offsets[j] * frame.deviations[j];
  const std::vector<double> variances = meter.means<true>(frame, heaviest);
  for (std::size_t j = 0; j < columns; ++j) {
    const double deviation = frame.deviations[j] * std::sqrt(variances[j]);
    // Noise is left as it is, unless the values are so large that it would outweigh the scaled columns.
    if (is_rounding_noise(-extremes[columns + 1 + j], extremes[j], meter.type()))
      frame.deviations[j] = deviation < 0.05 ? 1 : std::abs(frame.means[j]);
    else
      frame.deviations[j] = deviation > 0 ? deviation : 1;
  }
  return frame;
}

matrix scaled(const queue& on, matrix_view rows, const column_scaling& scaling, dtype type) {
  matrix result(type, rows.rows(), rows.columns());
  buffer copy;
  scale_rows(on.threads(), on_host(on, rows, copy), scaling, type, result.data());
  return result;
}

matrix in_input_units(const matrix& centers, const column_scaling& scaling) {
  if (!scaling.means.empty() || !scaling.deviations.empty()) check_scaling(scaling, centers.columns());
  matrix result(dtype::float64, centers.rows(), centers.columns());
  double* out = result.values<double>().data();
  for (index_t i = 0; i < centers.rows(); ++i)
    for (index_t j = 0; j < centers.columns(); ++j)
      *out++ =
          scaling.means.empty() ? centers(i, j) : centers(i, j) * scaling.deviations[j] + scaling.means[j];
  return result;
}

scaled_source::scaled_source(const job& work, row_source& raw, column_scaling scaling)
    : host_(on_the_cpu(work.queue.how())), raw_(raw), scaling_(std::move(scaling)) {
  const source_shape shape = raw.shape();
  if (scaling_.means.empty() && scaling_.deviations.empty()) return;
  if (shape.rows == 0 && shape.columns == 0) return;  // a rank with no rows need not know their shape
  check_points(shape);
  check_scaling(scaling_, shape.columns);
}

source_shape scaled_source::shape() const {
  source_shape shape = raw_.shape();
  if (!scaling_.means.empty()) shape.type = center_type_for(shape.type);
  return shape;
}

std::optional<row_batch> scaled_source::in_memory() const {
  return scaling_.means.empty() ? raw_.in_memory() : std::nullopt;
}

void scaled_source::read(index_t first, index_t count, void* points, double* weights) {
  if (scaling_.means.empty()) return raw_.read(first, count, points, weights);
  const source_shape raw = raw_.shape();
  const std::optional<row_batch> own = raw_.in_memory();
  if (own && weights != nullptr) host_.copy(weights, own->weights + first, count * sizeof(double));

  const dtype type = center_type_for(raw.type);
  const index_t row_bytes = raw.columns * static_cast<index_t>(size_of(raw.type));
  const index_t step = kernels::ceil_div(scaled_piece_bytes, row_bytes);
  for (index_t done = 0; done < count; done += step) {
    const index_t rows = std::min(step, count - done);
    if (!own) {
      host_.reserve<std::byte>(piece_, rows * row_bytes);
      raw_.read(first + done, rows, piece_.data(), weights != nullptr ? weights + done : nullptr);
    }
    scale_rows(host_.threads(),
               own ? on_host(host_, own->points.slice(first + done, rows), piece_)
                   : matrix_view(piece_.data(), raw.type, rows, raw.columns),
               scaling_, type, static_cast<std::byte*>(points) + done * raw.columns * size_of(type));
  }
}

}  // namespace tessera
