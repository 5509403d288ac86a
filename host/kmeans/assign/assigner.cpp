#include "host/kmeans/assign/assigner.hpp"

#include "host/kmeans/assign/group_quantizers.hpp"
#include "host/kmeans/assign/quantizer.hpp"
#include "host/points/download.hpp"

namespace tessera {
namespace {

kernels::assign_plan plan_for(const job& work, const job_shape& shape, const workload& load, int k) {
  return {k,          shape.columns,  shape.own_rows, kernels::formula_of(load.metric), load.most_passes,
          work.bound, work.gpu_tuning};
}

}  // namespace

struct assigner::narrow_copies final : kernels::batch_cache {
  struct batch {
    buffer offset;
    double scale = 0;
    buffer copy;  ///< empty unless it stays
    std::unique_ptr<kernels::batch_cache> cache;
  };

  explicit narrow_copies(const dataset& data)
      : groups(data.work(), data.plan().groups_a_batch),
        batches(kernels::ceil_div(data.shape().own_rows, data.plan().batch_rows)) {}

  group_quantizers groups;
  std::vector<batch> batches;
  buffer passing_copy;  ///< for the batches whose copy does not stay
};

workload assigner::plan(const job& work, const job_shape& shape, workload load) {
  if (!work.backend.screens(plan_for(work, shape, load, load.k))) return load;
  load.copy_bytes = work.backend.copy_bytes(1024, shape.columns) / 1024;
  load.group_bytes = group_quantizers::bytes_per_row(shape.row_bytes(), load.copy_bytes);
  return load;
}

assigner::assigner(dataset& data, int k) : data_(data) {
  const job& work = data.work();
  const kernels::assign_plan shape = plan_for(work, data.shape(), data.load(), k);
  if (!work.backend.screens(shape)) {
    kernel_ = work.backend.make_direct(work.queue, shape);
    return;
  }
  if (!data.assigner_cache()) data.assigner_cache() = std::make_unique<narrow_copies>(data);
  copies_ = static_cast<narrow_copies*>(data.assigner_cache().get());
  kernel_ = copies_->groups.make_screened(shape);
}

void assigner::search(const kernels::point_rows& rows, const kernels::center_table& centers,
                      label_t* labels) {
  const queue& on = data_.work().queue;
  if (counters_.size() == 0) counters_ = on.zeros<std::int64_t>(kernels::cluster_sums::counter_count);
  search_and_sum(rows, centers, labels, {counters_.as<std::int64_t>()}, true);  // for no clusters
}

void assigner::search_and_sum(const kernels::point_rows& rows, const kernels::center_table& centers,
                              label_t* labels, const kernels::cluster_sums& sums, bool first_pass) {
  static_assert(kernels::no_label == -1);
  if (first_pass) data_.work().queue.fill(labels, 0xff, rows.count * sizeof(label_t));
  const kernels::rounded_batch narrow = copies_ != nullptr ? narrow_copy(rows) : kernels::rounded_batch{};
  kernel_->assign(rows, narrow, centers, labels, sums, first_pass);
  // A kernel that caches bounds for a batch decides by them what to launch.
  repeats_ = copies_ == nullptr || (narrow.cache != nullptr && !*narrow.cache);
}

kernels::rounded_batch assigner::narrow_copy(const kernels::point_rows& rows) {
  const job& work = data_.work();
  const index_t first = rows.first - data_.shape().first_row;
  narrow_copies::batch& own = copies_->batches[first / data_.plan().batch_rows];
  if (own.scale == 0) {
    const quantizer_choice choice = choose_quantizer(work, rows);
    own.offset = upload_centers(work.queue, choice.offset);
    own.scale = choice.scale;
  }
  const bool ready = own.copy.size() > 0;
  const bool stays = first < data_.plan().copy_rows;
  buffer& copy = stays ? own.copy : copies_->passing_copy;
  work.queue.reserve<std::byte>(copy, work.backend.copy_bytes(rows.count, rows.columns));
  const kernels::rounded_batch narrow{copy.data(),
                                      {own.offset.as<double>(), own.scale},
                                      stays ? &own.cache : nullptr,
                                      data_.plan().spare_per_row};
  if (!ready) work.backend.round_rows(work.queue, rows, narrow);
  return narrow;
}

}  // namespace tessera
