#include "host/kmeans/checks/light_weights.hpp"

#include <tessera/error.hpp>

#include "host/points/refusals.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

/// A shift brings the heaviest weight up to this power of two, just under the limit on weights.
constexpr int heaviest_exponent = 96;

/// Every rank throws it alike, since they share what validation found.
struct shift_needed : std::exception {
  explicit shift_needed(int shift) : shift(shift) {}
  int shift;
};

class shifted_source final : public row_source {
 public:
  shifted_source(const queue& on, row_source& raw, int shift)
      : raw_(raw), shift_(shift), rows_(raw.in_memory()) {
    if (!rows_ || rows_->weights == nullptr) return;
    weights_ = on.download(rows_->weights, rows_->points.rows());
    for (double& weight : weights_) weight = std::ldexp(weight, shift);
    rows_->weights = weights_.data();
  }

  source_shape shape() const override { return raw_.shape(); }
  std::optional<row_batch> in_memory() const override { return rows_; }

  void read(index_t first, index_t count, void* points, double* weights) override {
    raw_.read(first, count, points, weights);
    for (index_t row = 0; weights != nullptr && row < count; ++row)
      weights[row] = std::ldexp(weights[row], shift_);
  }

 private:
  row_source& raw_;
  int shift_;
  std::optional<row_batch> rows_;
  std::vector<double> weights_;
};

}  // namespace

kmeans_model with_normal_weights(const job& work, row_source& rows, const shifted_fit& fit) {
  try {
    return fit(rows, 0);
  } catch (const shift_needed& needed) {
    shifted_source heavier(work.queue, rows, needed.shift);
    kmeans_model model = fit(heavier, needed.shift);
    shift_weights(model, -needed.shift);
    return model;
  }
}

void require_normal_weights(const dataset& data, double other_weight) {
  if (!data.shape().weighted) return;
  const kernels::bit_range weights = data.weight_range();
  // No metric goes beyond the cube of a difference.
  if (weights.low + 3 * std::min(data.point_range().low, 0) > -900) return;
  const int heaviest = other_weight > 0 ? std::max(weights.high, std::ilogb(other_weight) + 1) : weights.high;
  if (heaviest < heaviest_exponent) throw shift_needed(heaviest_exponent - heaviest);
}

void refuse_light_clusters(const dataset& data, const kmeans_model& model) {
  const int lowest_bit = data.point_range().low;
  for (index_t cluster = 0; data.shape().weighted && cluster < model.centers.rows(); ++cluster) {
    const double weight = model.weights[cluster];
    if (weight == 0 || std::ilogb(weight) + lowest_bit >= -1022) continue;
    double largest = 0;
    for (index_t j = 0; j < model.centers.columns(); ++j)
      largest = std::max(largest, std::abs(model.centers(cluster, j)));
    if (weight * largest < std::numeric_limits<double>::min() && weight < 0x1p-500)
      refuse({.argument = "weights"},
             formatted("those of cluster {} are so far below the heaviest that their products with its "
                       "values underflow; make them 0, or raise them",
                       cluster));
  }
}

void shift_weights(kmeans_model& model, int shift) {
  model.inertia = std::ldexp(model.inertia, shift);
  for (double& weight : model.weights) weight = std::ldexp(weight, shift);
  for (double& error : model.errors) error = std::ldexp(error, shift);
  for (k_scores& scores : model.tried) scores.inertia = std::ldexp(scores.inertia, shift);
}

}  // namespace tessera
