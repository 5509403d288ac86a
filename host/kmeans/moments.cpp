#include "host/kmeans/moments.hpp"

#include "host/kmeans/lloyd.hpp"
#include "host/points/refusals.hpp"

namespace tessera {
namespace {

class callers_rules final : public lloyd_rules {
 public:
  explicit callers_rules(const moment_rule& rule) : rule_(rule) {}

  bool update(clustering& state, const clustering::pass_report& pass) override {
    const int columns = state.data().shape().columns;
    std::vector<std::int64_t> cells;
    const kernels::cluster_sums sums = state.download_sums(cells);
    cluster_moments moments{
        pass.sizes, {dtype::float64, state.k(), columns}, {dtype::float64, state.k(), columns}};
    double* total = moments.sums.values<double>().data();
    double* square = moments.squares.values<double>().data();
    for (int cluster = 0; cluster < state.k(); ++cluster)
      for (int j = 0; j < columns; ++j) {
        *total++ = sums.grid.total(sums.coordinates(cluster) + j, sums.pitch).high;
        *square++ = sums.square_grid.total(sums.squares(cluster) + j, sums.pitch).high;
      }

    matrix centers = state.centers().download().to_matrix(dtype::float64);
    if (!rule_(moments, centers)) return false;
    state.centers().set(0, checked_centers(state.data().work().queue, "centers", centers, dtype::float64,
                                           state.data().metric()));
    return true;
  }

  bool settled(clustering&, const clustering::pass_report&) override { return false; }

 private:
  const moment_rule& rule_;
};

}  // namespace

void iterate_moments(const job& work, row_source& source, matrix_view centers, tessera::metric metric,
                     const moment_rule& rule, const progress_callback& on_progress) {
  with_source_places(source, [&](job_shape& shape) {
    shape = shape_of_job(work, source);
    check_centers("initial_centers", centers, shape.columns);
    const center_matrix start =
        checked_centers(work.queue, "initial_centers", centers, dtype::float64, metric);
    const int k = start.rows();
    work.progress->listen(on_progress, k);

    dataset data(work, source, shape,
                 assigner::plan(work, shape, {metric, k, clustering::bytes_for(shape, k, summing::squares)}));
    data.validate_all();
    clustering state(data, start, dtype::float64, summing::squares);
    callers_rules rules(rule);
    run_lloyd(state, rules, std::numeric_limits<int>::max());
  });
}

double reference_distance(tessera::metric metric, std::span<const double> a, std::span<const double> b) {
  double distance = 0;
  visit_formula(kernels::formula_of(metric), [&]<class Rule>(Rule) {
    distance = Rule::distance(
        kernels::serial_team{}, static_cast<int>(a.size()), [&](int j) { return a[j]; }, b.data());
  });
  return distance;
}

}  // namespace tessera
