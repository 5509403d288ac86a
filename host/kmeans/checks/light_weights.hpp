// Weights so light that their products with values or distances would underflow. Centers depend only on the
// ratios of weights, so the fit starts again with all of them multiplied by a power of two.
#pragma once
#include "host/points/dataset.hpp"

namespace tessera {

/// Fits rows whose weights have been multiplied by 2^shift.
using shifted_fit = std::function<kmeans_model(row_source& rows, int shift)>;

/// Runs `fit` with a shift of 0, and again with another if it asks for that. Returns a model in the caller's
/// weights.
kmeans_model with_normal_weights(const job& work, row_source& rows, const shifted_fit& fit);

/// For a `shifted_fit` to call after the survey, while its shift is 0. It ends that fit if the weights must
/// be shifted and can be. `other_weight` is the largest that comes from elsewhere, and will be shifted too.
void require_normal_weights(const dataset& data, double other_weight = 0);

/// Throws `input_error` if the weights span so much that, even after a shift, a cluster's sum has
/// underflowed.
void refuse_light_clusters(const dataset& data, const kmeans_model& model);

/// Multiplies all that is proportional to the weights by 2^shift.
void shift_weights(kmeans_model& model, int shift);

}  // namespace tessera
