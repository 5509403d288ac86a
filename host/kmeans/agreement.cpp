#include "host/kmeans/agreement.hpp"

#include <fmt/format.h>

#include "host/comm/agreement.hpp"
#include "host/kmeans/checks.hpp"
#include "host/kmeans/download.hpp"
#include "host/runtime/checksum.hpp"

namespace tessera {
namespace {

std::string yes_or_no(bool answer) { return answer ? "yes" : "no"; }

std::string describe_centers(const queue& on, matrix_view centers) {
  if (centers.rows() == 0 || centers.columns() == 0) return "none";
  const std::vector<double> values = widened(on, centers, static_cast<int>(centers.columns()));
  return fmt::format("{} x {} with the checksum {:016x}", centers.rows(), centers.columns(),
                     checksum(values.data(), values.size() * sizeof(double)));
}

}  // namespace

job_shape agree_on_shape(const job& work, const row_source& source) {
  const source_shape own = source.shape();
  const bool blank = own.rows == 0 && own.columns == 0;
  if (!blank) check_points(own);
  agree(work.ranks, {{"the number of columns", blank ? "" : fmt::to_string(own.columns)},
                     {"the element type", blank ? "" : std::string(to_string(own.type))},
                     {"whether there are weights", own.rows == 0 ? "" : yes_or_no(own.weighted)}});

  job_shape shape{own.type, 0, false, 0, 0, own.rows};
  const std::vector<source_shape> all = work.ranks.gather(std::vector{own});
  for (int rank = 0; rank < work.ranks.size(); ++rank) {
    if (rank == work.ranks.rank()) shape.first_row = shape.rows;
    shape.rows += all[rank].rows;
    shape.weighted |= all[rank].weighted && all[rank].rows > 0;
    if (all[rank].columns == 0) continue;
    shape.type = all[rank].type;
    shape.columns = static_cast<int>(all[rank].columns);
  }
  check_points({shape.type, shape.rows, shape.columns});
  return shape;
}

void agree_on_options(const job& work, const kmeans_options& options) {
  if (work.ranks.size() == 1) return;
  agree(work.ranks, {{"k", fmt::to_string(options.k != 0 ? options.k : options.initial_centers.rows())},
                     {"last_k", fmt::to_string(options.last_k)},
                     {"the method", std::string(to_string(options.method))},
                     {"whether to refine", yes_or_no(options.refine)},
                     {"passes", fmt::to_string(options.passes)},
                     {"whether to standardize", yes_or_no(options.standardize)},
                     {"whether to record errors", yes_or_no(options.record_errors)},
                     {"the seeding method", fmt::to_string(static_cast<int>(options.init))},
                     {"the initial centers", describe_centers(work.on, options.initial_centers)},
                     {"the seed", fmt::to_string(options.seed)},
                     {"max_iterations", fmt::to_string(options.max_iterations)},
                     {"the tolerance", fmt::to_string(options.tolerance)},
                     {"restarts", fmt::to_string(options.restarts)},
                     {"the metric", std::string(to_string(options.metric))},
                     {"whether to keep checkpoints", yes_or_no(!options.checkpoint.path.empty())},
                     {"whether to resume", yes_or_no(options.checkpoint.resume)}});
}

void agree_on_centers(const job& work, matrix_view centers, metric measure) {
  if (work.ranks.size() == 1) return;
  agree(work.ranks, {{"the centers", describe_centers(work.on, centers)},
                     {"the metric", std::string(to_string(measure))}});
}

}  // namespace tessera
