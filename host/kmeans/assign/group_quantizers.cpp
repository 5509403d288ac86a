#include "host/kmeans/assign/group_quantizers.hpp"

#include <bit>
#include <numeric>

#include "host/kmeans/assign/quantizer.hpp"
#include "host/points/download.hpp"
#include "kernels/common/kmeans/label_sort.hpp"

namespace tessera {
namespace {

using kernels::point_rows;
using kernels::rounded_batch;

/// Groups are looked for once a pass has rechecked more than one row in so many.
constexpr index_t rows_per_recheck = 4;
constexpr int fewest_rows = 512;

/// Each group rounds all centers in each pass, and spares its rows a recheck of its own share of them. That
/// pays up to about so many groups, as measured on Zen 5.
int most_groups(int rows, int k) { return std::min({static_cast<int>(std::sqrt(rows / 32.0)), 2 * k, 128}); }

index_t row_bytes_of(const point_rows& rows) {
  return rows.columns * static_cast<index_t>(size_of(rows.type));
}

/// A copy of some rows of a batch, with all that the back end needs to screen them.
struct row_group {
  /// `chosen` is in the device's memory.
  row_group(const job& work, const point_rows& all, const int* chosen, int count)
      : chosen(chosen), rows{nullptr, all.type, count, all.columns, all.columns} {
    const auto take = [&](buffer& room, const void* from, index_t pitch, index_t width) -> const void* {
      if (from == nullptr) return nullptr;
      room = work.queue.allocate<std::byte>(count * width);
      work.backend.copy_rows(work.queue,
                             {from, pitch, chosen, room.data(), nullptr, static_cast<int>(width), count});
      return room.data();
    };
    rows.data =
        take(values, all.data, all.stride * static_cast<index_t>(size_of(all.type)), row_bytes_of(all));
    rows.weights = static_cast<const double*>(take(weights, all.weights, sizeof(double), sizeof(double)));
    rows.norms = static_cast<const double*>(take(norms, all.norms, sizeof(double), sizeof(double)));

    const quantizer_choice choice = choose_quantizer(work, rows);
    offset = upload_centers(work.queue, choice.offset);
    quantizer = {offset.as<double>(), choice.scale};
    copy = work.queue.allocate<std::byte>(work.backend.copy_bytes(count, rows.columns));
    work.backend.round_rows(work.queue, rows, {copy.data(), quantizer});
    labels = work.queue.allocate<label_t>(count);
  }

  const int* chosen;
  point_rows rows;
  kernels::quantizer quantizer = {};
  buffer values, weights, norms, offset, copy, labels;
  std::unique_ptr<kernels::batch_cache> cache;
};

struct grouped_batch final : kernels::batch_cache {
  buffer order;
  std::vector<row_group> groups;
};

}  // namespace

class group_quantizers::grouping_assigner final : public kernels::assigner {
 public:
  grouping_assigner(group_quantizers& owner, const kernels::assign_plan& plan)
      : owner_(owner),
        on_(owner.job_.queue),
        steps_(owner.job_.backend),
        plan_(plan),
        screen_(steps_.make_screened(on_, plan)) {}

  void assign(const point_rows& rows, const rounded_batch& rounded, const kernels::center_table& centers,
              label_t* labels, const kernels::cluster_sums& sums, bool first_pass) override {
    const index_t spare = rounded.cache_bytes_per_row -
                          bytes_per_row(row_bytes_of(rows), steps_.copy_bytes(1024, rows.columns) / 1024);
    const bool keeps = rounded.cache != nullptr && spare >= 0;
    const bool has_room = keeps || owner_.fit_a_batch_;
    if (!has_room || owner_.groups_ == 0) {
      // Reading the counter waits for the device, so it is read ever more rarely.
      const bool watches =
          has_room && !owner_.searched_ && rows.count >= fewest_rows && std::has_single_bit(++calls_);
      const index_t before = watches ? rechecked(sums) : 0;
      screen_->assign(rows, rounded, centers, labels, sums, first_pass);
      if (watches && (rechecked(sums) - before) * rows_per_recheck > rows.count) find_groups(rows);
      return;
    }

    std::unique_ptr<kernels::batch_cache> passing;
    std::unique_ptr<kernels::batch_cache>& cache = keeps ? *rounded.cache : passing;
    if (dynamic_cast<grouped_batch*>(cache.get()) == nullptr) cache = put_in_groups(rows, rounded);
    for (row_group& group : static_cast<grouped_batch&>(*cache).groups) {
      constexpr int width = sizeof(label_t);
      auto* own = group.labels.as<label_t>();
      steps_.copy_rows(on_, {labels, width, group.chosen, own, nullptr, width, group.rows.count});
      screen_->assign(group.rows,
                      {group.copy.data(), group.quantizer, keeps ? &group.cache : nullptr, keeps ? spare : 0},
                      centers, own, sums, first_pass);
      steps_.copy_rows(on_, {own, width, nullptr, labels, group.chosen, width, group.rows.count});
    }
  }

  bool wants_spot_check() const override { return screen_->wants_spot_check(); }
  bool spot_check(const point_rows& rows, const kernels::center_table& centers,
                  const label_t* labels) override {
    return screen_->spot_check(rows, centers, labels);
  }

 private:
  index_t rechecked(const kernels::cluster_sums& sums) const {
    return on_.download(sums.rechecked(), 1).front();
  }

  void find_groups(const point_rows& rows) {
    const center_matrix found = find_landmarks(owner_.job_, rows, most_groups(rows.count, plan_.k));
    owner_.searched_ = true;
    owner_.groups_ = found.rows();
    owner_.landmarks_ = upload_centers(on_, found);
  }

  /// Landmarks lie far apart, so the batch's own quantizer is fine enough to find the nearest.
  std::vector<label_t> nearest_landmarks(const point_rows& rows, const rounded_batch& rounded) const {
    if (rounded.cache != nullptr && *rounded.cache) {  // the back end may have reordered the copy
      rounded.cache->reset();
      steps_.round_rows(on_, rows, rounded);
    }
    const buffer nearest = on_.allocate<label_t>(rows.count);
    on_.fill(nearest.data(), 0xff, nearest.size());
    const buffer counters = on_.zeros<std::int64_t>(kernels::cluster_sums::counter_count);
    kernels::assign_plan plan = plan_;
    plan.k = owner_.groups_;
    plan.most_passes = 1;
    steps_.make_screened(on_, plan)->assign(rows, {rounded.copy, rounded.quantizer},
                                            {owner_.landmarks_.as<double>(), plan.k, rows.columns},
                                            nearest.as<label_t>(), {counters.as<std::int64_t>()}, true);
    return on_.download(nearest.as<label_t>(), rows.count);
  }

  std::unique_ptr<grouped_batch> put_in_groups(const point_rows& rows, const rounded_batch& rounded) const {
    std::vector<int> sequence(owner_.groups_);
    std::ranges::iota(sequence, 0);
    const auto [order, sizes] =
        kernels::sort_by_label(on_.threads(), nearest_landmarks(rows, rounded), sequence);

    auto batch = std::make_unique<grouped_batch>();
    batch->order = on_.allocate<int>(rows.count);
    on_.copy(batch->order.data(), order.data(), order.size());
    const int* chosen = batch->order.as<int>();
    for (const int size : sizes) {
      if (size > 0) batch->groups.emplace_back(owner_.job_, rows, chosen, size);
      chosen += size;
    }
    return batch;
  }

  group_quantizers& owner_;
  const queue& on_;
  const kernels::backend& steps_;
  kernels::assign_plan plan_;
  std::unique_ptr<kernels::assigner> screen_;
  std::uint64_t calls_ = 0;
};

std::unique_ptr<kernels::assigner> group_quantizers::make_screened(const kernels::assign_plan& plan) {
  return std::make_unique<grouping_assigner>(*this, plan);
}

}  // namespace tessera
