#include "host/kmeans/methods/minibatch_sampler.hpp"

#include <numeric>

#include "host/kmeans/seeding/sample_set.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {
namespace {
constexpr index_t spill_bytes = 1 << 20;
constexpr index_t weight_bytes = sizeof(double);
}  // namespace

minibatch_sampler::minibatch_sampler(dataset& data, int count, double rate, kernels::random_stream random)
    : data_(data),
      on_(data.work().queue),
      count_(count),
      certain_weight_(1 / rate),
      scale_(1 / rate),
      random_(random),
      row_bytes_(data.shape().row_bytes()) {
  if (data.shape().weighted) choose_weighing(rate);
  if (!data.resident())
    spilled_points_.emplace(on_.how().scratch), spilled_weights_.emplace(on_.how().scratch);
  data.for_each({}, [&](const kernels::point_rows& rows) {
    batch_draws drawn = draw_from(rows);
    if (spilled_points_) spill(drawn);
    if (drawn.starts.back() > 0) draws_.push_back(std::move(drawn));
  });
}

// Weights in a mini-batch are the rows' own or a power of two among them, so the whole dataset's sums hold
// them.
void minibatch_sampler::choose_weighing(double rate) {
  const auto rows = static_cast<index_t>(rate * static_cast<double>(data_.shape().rows));
  const double heavy = kernels::power_of_two(data_.weight_range().high - 1);
  certain_weight_ = rate < 1 ? certain_weight(data_, random_.branch(~0ULL), rows) : 0;
  least_weight_ = heavy;
  if (certain_weight_ < 2 * heavy) {
    least_weight_ = kernels::power_of_two(data_.weight_range().low);
    while (least_weight_ < std::min(certain_weight_, heavy)) least_weight_ *= 2;
    certain_weight_ = least_weight_;
  }
  scale_ = certain_weight_ / least_weight_;
}

// A counting sort, in which each stretch of the rows has counts of its own.
minibatch_sampler::batch_draws minibatch_sampler::draw_from(const kernels::point_rows& rows) const {
  const index_t stretch = std::max(kernels::ceil_div(rows.count, on_.threads()), 1 << 12);
  const index_t stretches = kernels::ceil_div<index_t>(rows.count, stretch);
  std::vector<index_t> next(stretches * count_);
  std::vector<double> weights = on_.download(rows.weights, rows.weights != nullptr ? rows.count : 0);
  const kernels::random_stream first_epoch = random_.branch(0);
  const auto draw = [&](int epoch, int row) {
    return (epoch == 0 ? first_epoch : random_.branch(epoch)).uniform(rows.first + row);
  };
  const auto for_each_draw = [&](auto note) {
    parallel_for(on_.threads(), rows.count, stretch, [&](index_t begin, index_t end) {
      for (auto row = static_cast<int>(begin); row < end; ++row) {
        const double length =
            weights.empty() ? certain_weight_ : std::max(certain_weight_ / weights[row], 1.0);
        for (int epoch = 0; epoch == 0 || epoch * length < count_; ++epoch)
          if (const double time = (epoch + draw(epoch, row)) * length; time < count_)
            note(next[begin / stretch * count_ + static_cast<int>(time)], row);
      }
    });
  };

  for_each_draw([](index_t& counted, int) { ++counted; });
  batch_draws drawn{.starts = {0}, .rows = rows};
  for (int index = 0; index < count_; ++index) {
    index_t total = drawn.starts.back();
    for (index_t part = 0; part < stretches; ++part)
      total += std::exchange(next[part * count_ + index], total);
    drawn.starts.push_back(total);
  }
  std::vector<int> places(drawn.starts.back());
  for_each_draw([&](index_t& slot, int row) { places[slot++] = row; });
  drawn.places = on_.upload(places);
  for (double& weight : weights) weight = scale_ > 1 ? least_weight_ : std::max(weight, least_weight_);
  drawn.weights = on_.upload(weights);
  return drawn;
}

void minibatch_sampler::make_room(index_t rows) {
  // Mini-batches differ a little in size.
  if (static_cast<index_t>(points_.size()) >= rows * row_bytes_) return;
  rows += rows / 8;
  on_.reserve<std::byte>(points_, rows * row_bytes_);
  if (data_.shape().weighted) on_.reserve<double>(weights_, rows);
  if (spilled_points_) staging_ = buffer(rows * (row_bytes_ + weight_bytes));
}

void minibatch_sampler::pick(const batch_draws& from, index_t begin, int count, index_t to) {
  const int* places = from.places.as<int>() + begin;
  const auto copy = data_.work().backend.copy_rows;
  copy(on_, picking(from.rows, places, count, points_.as<std::byte>() + to * row_bytes_));
  if (from.rows.weights != nullptr)
    copy(on_, picking({from.weights.data(), dtype::float64, from.rows.count, 1, 1}, places, count,
                      weights_.as<double>() + to));
}

void minibatch_sampler::spill(batch_draws& drawn) {
  const index_t total = drawn.starts.back();
  const index_t piece =
      std::min(kernels::ceil_div(spill_bytes, row_bytes_), kernels::ceil_div<index_t>(drawn.rows.count, 4));
  make_room(piece);
  drawn.first_spilled = spilled_points_->size() / row_bytes_;
  const auto save = [&](const buffer& values, index_t bytes, spill_store& to) {
    on_.copy(staging_.data(), values.data(), bytes);
    on_.wait();
    to.append(staging_.data(), bytes);
  };
  for (index_t done = 0; done < total; done += piece) {
    const auto count = static_cast<int>(std::min(piece, total - done));
    pick(drawn, done, count, 0);
    save(points_, count * row_bytes_, *spilled_points_);
    if (data_.shape().weighted) save(weights_, count * weight_bytes, *spilled_weights_);
  }
  drawn.places = {};
  drawn.weights = {};
}

row_batch minibatch_sampler::take(int index) {
  const auto count_of = [&](const batch_draws& from) { return from.starts[index + 1] - from.starts[index]; };
  const index_t rows = std::transform_reduce(draws_.begin(), draws_.end(), index_t{0}, std::plus(), count_of);
  make_room(rows);
  const bool weighted = data_.shape().weighted;
  auto* staged = staging_.as<std::byte>();
  index_t done = 0;
  for (const batch_draws& from : draws_) {
    const index_t begin = from.starts[index];
    const auto count = static_cast<int>(count_of(from));
    if (count == 0) continue;
    if (!spilled_points_) {
      pick(from, begin, count, done);
    } else {
      const index_t first = from.first_spilled + begin;
      spilled_points_->read(first * row_bytes_, staged + done * row_bytes_, count * row_bytes_);
      if (weighted)
        spilled_weights_->read(first * weight_bytes, staged + rows * row_bytes_ + done * weight_bytes,
                               count * weight_bytes);
    }
    done += count;
  }
  if (spilled_points_) on_.copy(points_.data(), staged, rows * row_bytes_);
  if (spilled_points_ && weighted) on_.copy(weights_.data(), staged + rows * row_bytes_, rows * weight_bytes);
  return {{points_.data(), data_.shape().type, rows, data_.shape().columns}, weights_.as<double>()};
}

}  // namespace tessera
