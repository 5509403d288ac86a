#include "host/kmeans/clustering.hpp"

#include <numeric>

#include "host/kmeans/checks.hpp"
#include "host/kmeans/fallback.hpp"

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

clustering::clustering(dataset& data, std::span<const double> centers, dtype center_type, summing sums)
    : data_(&data),
      job_(data.work()),
      sums_(
          layout_for(data, static_cast<int>(centers.size() / kernels::pitch_of(data.shape().columns)), sums)),
      centers_(job_.queue, k(), share() * job_.ranks.size(), data.shape().columns, center_type,
               data.measure()),
      assigner_(data.make_assigner(k())),
      gains_(job_.queue.zeros<double>(index_t{share()} * job_.ranks.size())) {
  const index_t share_cells = share() * sums_.coordinate_cells();
  cells_ = job_.queue.zeros<std::int64_t>(std::max(sums_.cell_count(), share_cells * job_.ranks.size()));
  sums_.cells = cells_.as<std::int64_t>();
  if (job_.ranks.size() > 1) {
    share_cells_ = job_.queue.allocate<std::int64_t>(share_cells);
    total_cells_ = job_.queue.allocate<std::int64_t>(totals_in(nullptr, sums_).cell_count());
  }
  centers_.set(0, centers);
}

index_t clustering::bytes_for(const job_shape& shape, int k, summing sums) {
  // The limbs are known only after the survey; these are what all but freak data needs.
  const int limbs =
      sums == summing::weights ? 0 : (shape.weighted ? 5 : 3) * (sums == summing::squares ? 3 : 1);
  return (index_t{k} * (8 * limbs + 16) * kernels::pitch_of(shape.columns)) +
         kernels::round_up<index_t>(k, 128) * (2 * index_t{shape.columns} + 128);
}

void clustering::switch_to(dataset& part) {
  data_ = &part;
  assigner_ = part.make_assigner(k());
  iteration_ = {};
  job_.queue.fill(cells_.data(), 0, cells_.size());
  labelled_ = false;
  forget_distances();
}

bool clustering::queue_pass() {
  bool repeats = labelled_ && data_->resident();
  job_.queue.fill(sums_.moved(), 0, kernels::cluster_sums::counter_count * sizeof(std::int64_t));
  data_->for_each({.points = true, .rounded = true, .old_labels = labelled_, .new_labels = true},
                  [&](const batch_view& view) {
                    assigner_->assign(view.rows, view.rounded, centers_.reference(), view.labels, sums_,
                                      !labelled_);
                    // An assigner that keeps notes goes by them.
                    const kernels::rounded_batch& rounded = view.rounded;
                    repeats = repeats && view.rows.count == data_->shape().own_rows &&
                              (rounded.copy == nullptr || (rounded.cache != nullptr && !*rounded.cache));
                  });
  labelled_ = true;
  return repeats;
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
  const std::vector first_row{data_->shape().first_row};
  if (assigner_->wants_spot_check())
    data_->for_each({.points = true, .old_labels = true, .only = &first_row}, [&](const batch_view& view) {
      if (!assigner_->spot_check(view.rows, centers_.reference(), view.labels))
        failed_ranks.push_back(job_.ranks.rank());
    });
  if (!job_.ranks.gather(failed_ranks).empty()) throw wrong_labels();
}

void clustering::move_centers(const std::vector<double>& lags) {
  const queue& on = job_.queue;
  const kernels::center_state& centers = centers_.state();
  const buffer behind = on.upload(lags);
  forget_distances();
  if (job_.ranks.size() == 1)
    return job_.backend.move_centers(on, {0, k(), sums_, sums_, behind.as<double>()}, centers,
                                     gains_.as<double>());

  const int first = std::min(job_.ranks.rank() * share(), k());
  kernels::center_range own{first, std::min(share(), k() - first), sums_,
                            totals_in(total_cells_.as<std::int64_t>(), sums_), behind.as<double>()};
  own.coordinates.cells = share_cells_.as<std::int64_t>();
  job_.ranks.reduce_scatter(on, sums_.cells, own.coordinates.cells, share() * sums_.coordinate_cells());
  job_.backend.move_centers(on, own, centers, gains_.as<double>());
  job_.ranks.all_gather(on, centers.stored.values, index_t{share()} * sums_.pitch);
  if (centers.spherical())
    job_.ranks.all_gather(on, centers.reference.values, index_t{share()} * sums_.pitch);
}

void clustering::move_centers_before_assign() {
  moves_first_ = job_.ranks.size() == 1;
  if (!moves_first_) move_centers();
}

std::vector<double> clustering::gains() {
  job_.ranks.all_gather(job_.queue, gains_.as<double>(), share());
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
  for_each_distance([&](const batch_view& view, const double* distances) {
    const buffer found = job_.queue.upload(nothing);
    job_.backend.find_farthest(job_.queue, view.rows, view.labels, distances, k(),
                               found.as<kernels::far_row>());
    merge(job_.queue.download(found.as<kernels::far_row>(), k()));
  });
  merge(job_.ranks.gather(farthest));

  // Under a cosine, rounding can put a row this far from a center made of itself.
  const kernels::center_state& state = centers_.state();
  const bool directions = state.spherical() || data_->measure() == metric::mahout_cosine;
  const double rounding = !directions ? 0 : state.single_precision || !state.spherical() ? 0x1p-44 : 0x1p-90;
  std::erase_if(farthest, [&](const kernels::far_row& offer) { return offer.distance <= rounding; });
  std::ranges::sort(farthest, &kernels::far_row::beats);
  std::vector<index_t> rows(std::min(farthest.size(), empty.size()));
  if (rows.empty()) return 0;
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = farthest[i].row;

  const std::vector<double> points = data_->points(rows);
  for (std::size_t i = 0; i < rows.size(); ++i)
    centers_.set(empty[i], std::span(points).subspan(i * sums_.pitch, sums_.pitch));
  forget_distances();
  return static_cast<int>(rows.size());
}

double clustering::error() {
  if (error_) return *error_;
  const limb_grid grid = limb_grid::covering(kernels::widest_range, data_->shape().rows);
  const buffer limbs = job_.queue.zeros<std::int64_t>(grid.count);
  for_each_distance([&](const batch_view& view, const double* distances) {
    job_.backend.add_distances(job_.queue, view.rows, distances, grid, limbs.as<std::int64_t>());
  });
  job_.ranks.all_reduce(job_.queue, limbs.as<std::int64_t>(), grid.count);
  const double sum = grid.total(job_.queue.download(limbs.as<std::int64_t>(), grid.count).data()).high;
  // The survey has refused all values that could give so much, so only a later NaN or infinity does.
  if (!(std::abs(sum) < 0x1p1000)) refuse_changed_values();
  return error_.emplace(sum);
}

void clustering::for_each_distance(const distance_visitor& visit) {
  data_->for_each({.points = true, .old_labels = true}, [&](const batch_view& view) {
    job_.queue.reserve<double>(distances_, view.rows.count);
    if (!measured_)
      job_.backend.compute_distances(job_.queue, view.rows, view.labels, centers_.reference(), 1,
                                     distances_.as<double>());
    measured_ = view.rows.count == data_->shape().own_rows;
    visit(view, distances_.as<double>());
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
