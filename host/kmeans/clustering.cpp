#include "host/kmeans/clustering.hpp"

#include <numeric>

#include "host/kmeans/fallback.hpp"
#include "host/points/refusals.hpp"

namespace tessera {
namespace {

using kernels::limb_grid;

kernels::cluster_sums layout_for(const dataset& data, int k, summing wanted) {
  const job_shape& shape = data.shape();
  const kernels::bit_range points = data.point_range();
  const index_t product_terms = 2 * shape.rows;  // an exact product is two doubles
  kernels::cluster_sums sums{.k = k, .pitch = kernels::pitch_of(shape.columns)};
  if (shape.weighted) sums.weight_grid = limb_grid::covering(data.weight_range(), shape.rows);
  if (wanted >= summing::coordinates)
    sums.grid = shape.weighted ? limb_grid::covering(points * data.weight_range(), product_terms)
                               : limb_grid::covering(points, shape.rows);
  if (wanted >= summing::squares) sums.square_grid = limb_grid::covering(points * points, product_terms);
  return sums;
}

/// The totals and counters of `sums` alone, laid out in `cells`.
kernels::cluster_sums totals_in(std::int64_t* cells, const kernels::cluster_sums& sums) {
  return {.cells = cells, .k = sums.k, .weight_grid = sums.weight_grid};
}

}  // namespace

std::vector<int> clustering::pass_report::empty_clusters() const {
  std::vector<int> empty;
  for (int cluster = 0; cluster < std::ssize(weights); ++cluster)
    if (weights[cluster] == 0) empty.push_back(cluster);
  return empty;
}

clustering::clustering(dataset& data, const center_matrix& centers, dtype center_type, summing sums)
    : labels_(data),
      job_(data.work()),
      sums_(layout_for(data, centers.rows(), sums)),
      centers_(job_.queue, k(), clusters_per_rank() * job_.ranks.size(), data.shape().columns, center_type,
               data.metric()),
      assigner_(std::in_place, data, k()),
      gains_(job_.queue.zeros<double>(index_t{clusters_per_rank()} * job_.ranks.size())) {
  const index_t share_cells = clusters_per_rank() * sums_.coordinate_cells();
  cells_ = job_.queue.zeros<std::int64_t>(std::max(sums_.cell_count(), share_cells * job_.ranks.size()));
  sums_.cells = cells_.as<std::int64_t>();
  if (job_.ranks.size() > 1) {
    share_cells_ = job_.queue.allocate<std::int64_t>(share_cells);
    total_cells_ = job_.queue.allocate<std::int64_t>(totals_in(nullptr, sums_).cell_count());
  }
  centers_.set(0, centers);
}

index_t clustering::bytes_for(const job_shape& shape, int k, summing sums) {
  // The limbs are known only after validation; these are what all but freak data needs.
  const int limbs =
      sums == summing::weights ? 0 : (shape.weighted ? 5 : 3) * (sums == summing::squares ? 3 : 1);
  return center_matrix::bytes_for(k, shape.columns) * (limbs + 2) +
         kernels::round_up<index_t>(k, 128) * (2 * index_t{shape.columns} + 128);
}

void clustering::switch_to(dataset& part) {
  labels_ = label_store(part);
  assigner_.emplace(part, k());
  iteration_ = {};
  job_.queue.fill(cells_.data(), 0, cells_.size());
  forget_distances();
}

bool clustering::queue_pass() {
  const bool first_pass = labels_.empty();
  job_.queue.fill(sums_.moved(), 0, kernels::cluster_sums::counter_count * sizeof(std::int64_t));
  labels_.write([&](const kernels::point_rows& rows, label_t* labels) {
    assigner_->search_and_sum(rows, centers_.reference(), labels, sums_, first_pass);
  });
  const bool one_batch = data().plan().batch_rows >= data().shape().own_rows;
  return !first_pass && data().resident() && one_batch && assigner_->repeats();
}

// Returns the totals of all ranks.
std::vector<std::int64_t> clustering::run_pass() {
  const queue& on = job_.queue;
  const index_t total_count = totals_in(nullptr, sums_).cell_count();
  std::int64_t* all_totals = sums_.totals(0);
  if (std::exchange(moves_first_, false)) {
    const auto iterate = [&] {
      move_centers();
      return queue_pass();
    };
    return iteration_.run(on, iterate, all_totals, total_count);
  }

  queue_pass();
  if (job_.ranks.size() > 1) {
    all_totals = total_cells_.as<std::int64_t>();
    on.copy(all_totals, sums_.totals(0), total_cells_.size());
    job_.ranks.all_reduce(on, all_totals, total_count);
  }
  return on.download(all_totals, total_count);
}

clustering::pass_report clustering::assign() {
  forget_distances();
  std::vector<std::int64_t> cells = run_pass();
  const kernels::cluster_sums totals = totals_in(cells.data(), sums_);
  pass_report report{*totals.moved(), *totals.rechecked(), std::vector<index_t>(k()),
                     std::vector<double>(k())};
  for (int cluster = 0; cluster < k(); ++cluster) {
    report.sizes[cluster] = *totals.totals(cluster);
    report.weights[cluster] = totals.weight(cluster).high;
  }
  return report;
}

void clustering::spot_check() {
  if (!job_.queue.where().is_cuda()) return;
  std::vector<int> failed_ranks;
  // One batch is enough, and the first is the likeliest to be resident.
  const std::vector first_row{data().shape().first_row};
  if (assigner_->kernel().wants_spot_check())
    labels_.read({.only = &first_row}, [&](const kernels::point_rows& rows, const label_t* labels) {
      if (!assigner_->kernel().spot_check(rows, centers_.reference(), labels))
        failed_ranks.push_back(job_.ranks.rank());
    });
  if (!job_.ranks.gather(failed_ranks).empty()) throw wrong_labels();
}

void clustering::move_centers(const std::vector<double>& keep_fractions) {
  const queue& on = job_.queue;
  const kernels::center_state& centers = centers_.state();
  const buffer kept = on.upload(keep_fractions);
  forget_distances();
  if (job_.ranks.size() == 1)
    return job_.backend.move_centers(on, {0, k(), sums_, sums_, kept.as<double>()}, centers,
                                     gains_.as<double>());

  const int first = std::min(job_.ranks.rank() * clusters_per_rank(), k());
  kernels::center_range own{first, std::min(clusters_per_rank(), k() - first), sums_,
                            totals_in(total_cells_.as<std::int64_t>(), sums_), kept.as<double>()};
  own.coordinates.cells = share_cells_.as<std::int64_t>();
  job_.ranks.reduce_scatter(on, sums_.cells, own.coordinates.cells,
                            clusters_per_rank() * sums_.coordinate_cells());
  job_.backend.move_centers(on, own, centers, gains_.as<double>());
  job_.ranks.all_gather(on, centers.stored.values, index_t{clusters_per_rank()} * sums_.pitch);
  if (centers.spherical())
    job_.ranks.all_gather(on, centers.reference.values, index_t{clusters_per_rank()} * sums_.pitch);
}

void clustering::move_centers_before_assign() {
  moves_first_ = job_.ranks.size() == 1;
  if (!moves_first_) move_centers();
}

std::vector<double> clustering::gains() {
  job_.ranks.all_gather(job_.queue, gains_.as<double>(), clusters_per_rank());
  return job_.queue.download(gains_.as<double>(), k());
}

double clustering::gain() {
  const std::vector<double> each = gains();
  return std::accumulate(each.begin(), each.end(), 0.0);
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
    const buffer found = job_.queue.upload(nothing);
    job_.backend.find_farthest(job_.queue, rows, labels, distances, k(), found.as<kernels::far_row>());
    merge(job_.queue.download(found.as<kernels::far_row>(), k()));
  });
  merge(job_.ranks.gather(farthest));

  // Under a cosine, rounding can put a row this far from a center made of itself.
  const kernels::center_state& state = centers_.state();
  const bool directions = state.spherical() || data().metric() == metric::mahout_cosine;
  const double rounding = !directions ? 0 : state.single_precision || !state.spherical() ? 0x1p-44 : 0x1p-90;
  std::erase_if(farthest, [&](const kernels::far_row& offer) { return offer.distance <= rounding; });
  std::ranges::sort(farthest, &kernels::far_row::beats);
  std::vector<index_t> rows(std::min(farthest.size(), empty.size()));
  if (rows.empty()) return 0;
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = farthest[i].row;

  const center_matrix points = data().points(rows);
  for (int i = 0; i < points.rows(); ++i) {
    center_matrix one(0, points.columns());
    one.append(points[i]);
    centers_.set(empty[i], std::move(one));
  }
  forget_distances();
  return static_cast<int>(rows.size());
}

double clustering::error() {
  if (error_) return *error_;
  const limb_grid grid = limb_grid::covering(kernels::widest_range, data().shape().rows);
  const buffer limbs = job_.queue.zeros<std::int64_t>(grid.count);
  for_each_distance([&](const kernels::point_rows& rows, const label_t*, const double* distances) {
    job_.backend.add_distances(job_.queue, rows, distances, grid, limbs.as<std::int64_t>());
  });
  job_.ranks.all_reduce(job_.queue, limbs.as<std::int64_t>(), grid.count);
  const double sum = grid.total(job_.queue.download(limbs.as<std::int64_t>(), grid.count).data()).high;
  // Validation has refused all values that could give so much, so only a later NaN or infinity does.
  if (!(std::abs(sum) < 0x1p1000)) refuse_changed_values();
  return error_.emplace(sum);
}

void clustering::for_each_distance(const distance_visitor& visit) {
  labels_.read({}, [&](const kernels::point_rows& rows, const label_t* labels) {
    job_.queue.reserve<double>(distances_, rows.count);
    if (!measured_)
      job_.backend.compute_distances(job_.queue, rows, labels, centers_.reference(), 1,
                                     distances_.as<double>());
    measured_ = rows.count == data().shape().own_rows;
    visit(rows, labels, distances_.as<double>());
  });
}

kernels::cluster_sums clustering::download_sums(std::vector<std::int64_t>& cells) const {
  const buffer all = job_.queue.allocate<std::int64_t>(sums_.cell_count());
  job_.queue.copy(all.data(), sums_.cells, all.size());
  job_.ranks.all_reduce(job_.queue, all.as<std::int64_t>(), sums_.cell_count());
  cells = job_.queue.download(all.as<std::int64_t>(), sums_.cell_count());
  kernels::cluster_sums sums = sums_;
  sums.cells = cells.data();
  return sums;
}

}  // namespace tessera
