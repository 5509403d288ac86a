#include "host/kmeans/seeding/sample_set.hpp"

namespace tessera {
namespace {

/// Eight bits are plenty for a sample's weight, and spare its sums a limb.
std::vector<double> coarse_weights(const row_sample& chosen) {
  std::vector<double> weights = unequal_weights(chosen);
  for (double& weight : weights)
    if (std::isnormal(weight)) weight = kernels::from_bits(kernels::bits_of(weight) >> 45 << 45);
  return weights;
}

index_t bytes_in_memory(const job_shape& shape, index_t rows) {
  return rows * (shape.row_bytes() + 2 * index_t{shape.columns} + 128);
}

/// Enough to stream a sample of any size.
index_t least_bytes(const job_shape& shape) {
  return std::max<index_t>(bytes_in_memory(shape, 256), 4 << 20);
}

/// `where` is the dataset's device or the CPU.
buffer copy_of_rows(dataset& data, std::span<const kernels::sampled_row> chosen, device where) {
  const job& work = data.work();
  const index_t row_bytes = data.shape().row_bytes();
  const index_t words = kernels::ceil_div(std::ssize(chosen) * row_bytes, 8);
  buffer copy = work.ranks.size() > 1 ? work.queue.zeros<std::int64_t>(words)
                                      : work.queue.allocate<std::int64_t>(words);

  std::vector<index_t> rows(chosen.size());
  std::ranges::transform(chosen, rows.begin(), &kernels::sampled_row::row);
  data.for_each({.only = &rows}, [&](const kernels::point_rows& own) {
    const auto begin = std::ranges::lower_bound(rows, own.first);
    std::vector<int> places;
    for (auto row = begin; row != rows.end() && *row < own.first + own.count; ++row)
      places.push_back(static_cast<int>(*row - own.first));
    work.backend.copy_rows(work.queue,
                           picking(own, work.queue.upload(places).as<int>(), static_cast<int>(places.size()),
                                   copy.as<std::byte>() + (begin - rows.begin()) * row_bytes));
  });
  // Each byte has one owner, and is zero on the other ranks.
  work.ranks.all_reduce(work.queue, copy.as<std::int64_t>(), words);
  buffer on_host(where == work.queue.where() ? 0 : copy.size());
  work.queue.copy(on_host.data(), copy.data(), on_host.size());
  work.queue.wait();
  return std::move(where == work.queue.where() ? copy : on_host);
}

}  // namespace

sample_set::sample_set(dataset& whole, const row_sample& chosen, int most_centers)
    : weights_(coarse_weights(chosen)),
      shape_{whole.shape().type, std::ssize(chosen), whole.shape().columns, !weights_.empty()} {
  execution how = whole.work().queue.how();
  if (shape_.rows * shape_.columns < whole.work().least_gpu_work / most_centers) how.device = device::cpu();
  how.host_data = !how.device.is_cuda();
  index_t granted = least_bytes(whole.shape()) + whole.plan().sample_bytes;

  // Ranks may have different budgets, but must copy in the same pieces.
  const index_t room = std::ranges::min(whole.work().ranks.gather(std::vector{granted}));
  const index_t row_bytes = whole.shape().row_bytes();
  if (shape_.rows * row_bytes <= room * 2 / 3) {
    points_ = copy_of_rows(whole, chosen, how.device);
    granted -= static_cast<index_t>(points_.size());
  } else {
    spilled_.emplace(how.scratch);
    for (index_t first = 0, step = room / 2 / row_bytes; first < shape_.rows; first += step) {
      const matrix piece =
          host_copy_of_rows(whole, std::span(chosen).subspan(first, std::min(step, shape_.rows - first)));
      spilled_->append(piece.data(), piece.rows() * row_bytes);
    }
  }

  job_.emplace(how, ranks_).granted_bytes = granted;
  job_->progress = whole.work().progress;
  row_source& source = *this;
  const job_shape shape = shape_of_job(*job_, source);
  const tessera::metric metric = whole.metric() == metric::cosine ? metric::cosine : metric::euclidean;
  data_.emplace(*job_, source, shape, assigner::plan(*job_, shape, {metric, most_centers}));
  data_->validate_all();
}

void sample_set::plan_for(const job_shape& shape, index_t rows, workload& load) {
  rows = std::min(rows / 2 * 3, shape.rows);
  const index_t wanted = 2 * bytes_in_memory(shape, rows);  // half is for the bounds that skip scores
  load.other_bytes += std::min(wanted, least_bytes(shape)) + rows * 40 + kernels::priority_bins * 8;
  load.sample_bytes = std::max<index_t>(wanted - least_bytes(shape), 0);
}

void sample_set::read(index_t first, index_t count, void* points, double* weights) {
  const index_t row_bytes = shape_.columns * static_cast<index_t>(size_of(shape_.type));
  spilled_->read(first * row_bytes, points, count * row_bytes);
  if (shape_.weighted) std::copy_n(&weights_[first], count, weights);
}

std::optional<row_batch> sample_set::in_memory() const {
  if (spilled_) return {};
  return row_batch{{points_.data(), shape_.type, shape_.rows, shape_.columns},
                   shape_.weighted ? weights_.data() : nullptr};
}

matrix host_copy_of_rows(dataset& data, std::span<const kernels::sampled_row> chosen) {
  const auto rows = std::make_shared<buffer>(copy_of_rows(data, chosen, device::cpu()));
  return {{rows, rows->data()}, data.shape().type, std::ssize(chosen), data.shape().columns};
}

std::vector<double> unequal_weights(const row_sample& chosen) {
  const auto [lightest, heaviest] = std::ranges::minmax(chosen, {}, &kernels::sampled_row::weight);
  if (lightest.weight == heaviest.weight) return {};
  // A row that stands for many may be beyond the limit on weights.
  const double unit = heaviest.weight > kernels::weight_limits.highest ? 0x1p-64 : 1;
  std::vector<double> weights(chosen.size());
  std::ranges::transform(chosen, weights.begin(), [&](const auto& taken) { return taken.weight * unit; });
  return weights;
}

}  // namespace tessera
