#include "host/kmeans/moments.hpp"

#include "host/kmeans/checks.hpp"
#include "host/kmeans/lloyd.hpp"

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

    matrix centers = unpadded(state.centers().download(), columns, dtype::float64);
    if (!rule_(moments, centers)) return false;
    state.centers().set(0, checked_centers(state.data().work().queue, "centers", centers, dtype::float64,
                                           state.data().measure()));
    return true;
  }

  bool settled(clustering&, const clustering::pass_report&) override { return false; }

 private:
  const moment_rule& rule_;
};

}  // namespace

void iterate_moments(const job& work, row_source& source, matrix_view centers, metric measure,
                     const moment_rule& rule, const std::function<void()>& between_batches) {
  const job_shape shape = shape_of_job(work, source);
  check_centers("initial centers", centers, shape.columns);
  const auto k = static_cast<int>(centers.rows());
  const std::vector<double> start =
      checked_centers(work.queue, "initial centers", centers, dtype::float64, measure);

  dataset data(work, source, shape, {measure, k, clustering::bytes_for(shape, k, summing::squares)});
  data.between_batches = between_batches;
  data.validate_all();
  clustering state(data, start, dtype::float64, summing::squares);
  callers_rules rules(rule);
  run_lloyd(state, rules, std::numeric_limits<int>::max());
}

double reference_distance(metric measure, std::span<const double> a, std::span<const double> b) {
  double distance = 0;
  visit_formula(kernels::formula_of(measure), [&]<class Rule>(Rule) {
    distance = Rule::distance(
        kernels::serial_team{}, static_cast<int>(a.size()), [&](int j) { return a[j]; }, b.data());
  });
  return distance;
}

}  // namespace tessera
