#include "host/kmeans/agreement.hpp"

#include "host/comm/agreement.hpp"
#include "host/kmeans/checks.hpp"
#include "host/points/download.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

std::string yes_or_no(bool answer) { return answer ? "yes" : "no"; }

std::string describe_centers(const queue& on, matrix_view centers) {
  if (centers.rows() == 0 || centers.columns() == 0) return "none";
  const std::vector<double> values = widened(on, centers, static_cast<int>(centers.columns()));
  return formatted("{} x {} with the checksum {:016x}", centers.rows(), centers.columns(),
                   checksum(values.data(), values.size() * sizeof(double)));
}

template <class T>
std::string describe_values(const std::vector<T>& values) {
  return formatted("{} values with the checksum {:016x}", values.size(),
                   checksum(values.data(), values.size() * sizeof(T)));
}

}  // namespace

job_shape shape_of_job(const job& work, const row_source& source) {
  const source_shape own = source.shape();
  const bool blank = own.rows == 0 && own.columns == 0;
  if (!blank) check_points(own);
  require_same_on_all_ranks(work.ranks,
                            {{"the number of columns", blank ? "" : std::to_string(own.columns)},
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

void require_same_options(const job& work, const kmeans_options& options) {
  if (work.ranks.size() == 1) return;
  require_same_on_all_ranks(
      work.ranks, {{"k", std::to_string(options.k != 0 ? options.k : options.initial_centers.rows())},
                   {"last_k", std::to_string(options.last_k)},
                   {"the method", std::string(to_string(options.method))},
                   {"whether to refine", yes_or_no(options.refine)},
                   {"passes", formatted("{}", options.passes)},
                   {"whether to standardize", yes_or_no(options.standardize)},
                   {"whether to record errors", yes_or_no(options.record_errors)},
                   {"the seeding method", std::to_string(static_cast<int>(options.init))},
                   {"the initial centers", describe_centers(work.queue, options.initial_centers)},
                   {"the seed", std::to_string(options.seed)},
                   {"max_iterations", std::to_string(options.max_iterations)},
                   {"the tolerance", formatted("{}", options.tolerance)},
                   {"restarts", std::to_string(options.restarts)},
                   {"the metric", std::string(to_string(options.metric))},
                   {"whether to keep checkpoints", yes_or_no(!options.checkpoint.path.empty())},
                   {"whether to resume", yes_or_no(options.checkpoint.resume)}});
}

void require_same_model(const job& work, const kmeans_model& model) {
  if (work.ranks.size() == 1) return;
  require_same_centers(work, model.centers, model.metric);
  require_same_on_all_ranks(work.ranks,
                            {{"the model's weights", describe_values(model.weights)},
                             {"the model's sizes", describe_values(model.sizes)},
                             {"the model's means", describe_values(model.scaling.means)},
                             {"the model's deviations", describe_values(model.scaling.deviations)},
                             {"the model's inertia", formatted("{}", model.inertia)},
                             {"the model's iterations", std::to_string(model.iterations)}});
}

void require_same_centers(const job& work, matrix_view centers, metric measure) {
  if (work.ranks.size() == 1) return;
  require_same_on_all_ranks(work.ranks, {{"the centers", describe_centers(work.queue, centers)},
                                         {"the metric", std::string(to_string(measure))}});
}

}  // namespace tessera
