#include "host/kmeans/clustering.hpp"

#include <numeric>

namespace tessera {
namespace {

using kernels::limb_grid;

kernels::cluster_sums layout_for(const dataset& data, int k) {
  const job_shape& shape = data.shape();
  kernels::cluster_sums sums{.k = k, .pitch = kernels::pitch_of(shape.columns)};
  if (!shape.weighted) {
    sums.grid = limb_grid::covering(data.point_range(), shape.rows);
  } else {  // an exact product is two terms
    sums.grid = limb_grid::covering(data.point_range() * data.weight_range(), 2 * shape.rows);
    sums.weight_grid = limb_grid::covering(data.weight_range(), shape.rows);
  }
  return sums;
}

}  // namespace

clustering::clustering(const job& work, row_source& source, const job_shape& shape, int k, metric measure)
    : job_(work),
      assigner_(work.steps.make_assigner(
          work.on, {.k = k,
                    .columns = shape.columns,
                    .most_rows = static_cast<int>(std::min(shape.own_rows, source.batch_rows())),
                    .single_pass = false,
                    .bound = work.bound})),
      data_(work, source, shape, measure, *assigner_),
      centers_(work.on, k, shape.columns, center_type_for(shape.type), measure),
      sums_(layout_for(data_, k)),
      all_sums_(sums_),
      cells_(work.on.allocate<std::int64_t>(sums_.cell_count())),
      all_cells_(work.on.allocate<std::int64_t>(work.ranks.size() > 1 ? sums_.cell_count() : 0)),
      gains_(work.on.allocate<double>(k)) {
  sums_.cells = cells_.as<std::int64_t>();
  all_sums_.cells = (work.ranks.size() > 1 ? all_cells_ : cells_).as<std::int64_t>();
}

void clustering::start_from(std::span<const double> centers) {
  centers_.set(0, centers);
  job_.on.fill(cells_.data(), 0, cells_.size());
  labelled_ = false;
}

clustering::pass_report clustering::assign() {
  const queue& on = job_.on;
  error_.reset();
  on.fill(sums_.moved(), 0, kernels::cluster_sums::counter_count * sizeof(std::int64_t));
  data_.for_each([&](const device_batch& batch, label_t* labels) {
    static_assert(kernels::no_label == -1);
    if (!labelled_) on.fill(labels, 0xff, batch.rows().count * sizeof(label_t));
    assigner_->assign(batch.rows(), batch.rounded(), centers_.reference(), labels, sums_, !labelled_);
  });
  labelled_ = true;
  on.copy(all_cells_.data(), cells_.data(), all_cells_.size());
  job_.ranks.sum(on, all_sums_.cells, all_sums_.cell_count());

  // The host needs only the totals, and sees them as sums without coordinates.
  kernels::cluster_sums totals{.k = k(), .weight_grid = sums_.weight_grid};
  std::vector<std::int64_t> cells = on.download(all_sums_.totals(0), totals.cell_count());
  totals.cells = cells.data();
  pass_report report{*totals.moved(), *totals.rechecked(), std::vector<index_t>(k()), {}};
  for (int cluster = 0; cluster < k(); ++cluster) {
    report.sizes[cluster] = *totals.totals(cluster);
    if (totals.weight(cluster).high == 0) report.empty.push_back(cluster);
  }
  return report;
}

void clustering::move_centers() {
  error_.reset();
  job_.steps.move_centers(job_.on, all_sums_, centers_.state(), gains_.as<double>());
}

double clustering::gain() const {
  const std::vector<double> gains = job_.on.download(gains_.as<double>(), k());
  return std::accumulate(gains.begin(), gains.end(), 0.0);
}

// Each cluster offers only its farthest row, so no two refilled centers can be equal.
int clustering::refill(const std::vector<int>& empty) {
  if (empty.empty()) return 0;
  const std::vector<kernels::far_row> nothing(k());
  std::vector<kernels::far_row> farthest = nothing;
  const auto merge = [&](const std::vector<kernels::far_row>& offers) {
    for (std::size_t i = 0; i < offers.size(); ++i)
      if (offers[i].beats(farthest[i % k()])) farthest[i % k()] = offers[i];
  };
  for_each_distance([&](const kernels::point_rows& rows, const label_t* labels, const double* distances) {
    const buffer found = job_.on.upload(nothing);
    job_.steps.find_farthest(job_.on, rows, labels, distances, k(), found.as<kernels::far_row>());
    merge(job_.on.download(found.as<kernels::far_row>(), k()));
  });
  merge(job_.ranks.gather(farthest));

  // A direction is stored rounded, so under cosine a row can be this far from a center made of itself.
  const kernels::center_state& state = centers_.state();
  const double rounding = !state.spherical() ? 0 : state.single_precision ? 0x1p-44 : 0x1p-90;
  std::erase_if(farthest, [&](const kernels::far_row& offer) { return offer.distance <= rounding; });
  std::ranges::sort(farthest, &kernels::far_row::beats);
  std::vector<index_t> rows(std::min(farthest.size(), empty.size()));
  if (rows.empty()) return 0;
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = farthest[i].row;

  const std::vector<double> points = data_.points(rows);
  for (std::size_t i = 0; i < rows.size(); ++i)
    centers_.set(empty[i], std::span(points).subspan(i * sums_.pitch, sums_.pitch));
  error_.reset();
  return static_cast<int>(rows.size());
}

double clustering::error() {
  if (error_) return *error_;
  const limb_grid grid = limb_grid::covering(kernels::widest_range, data_.shape().rows);
  const buffer limbs = job_.on.zeros<std::int64_t>(grid.count);
  for_each_distance([&](const kernels::point_rows& rows, const label_t*, const double* distances) {
    job_.steps.add_distances(job_.on, rows, distances, grid, limbs.as<std::int64_t>());
  });
  job_.ranks.sum(job_.on, limbs.as<std::int64_t>(), grid.count);
  return error_.emplace(grid.total(job_.on.download(limbs.as<std::int64_t>(), grid.count).data()).high);
}

void clustering::for_each_distance(const distance_visitor& visit) const {
  data_.for_each([&](const device_batch& batch, label_t* labels) {
    const buffer distances = job_.on.allocate<double>(batch.rows().count);
    job_.steps.measure(job_.on, batch.rows(), labels, centers_.reference(), 1, distances.as<double>());
    visit(batch.rows(), labels, distances.as<double>());
  });
}

}  // namespace tessera
