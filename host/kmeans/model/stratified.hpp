// A sample that holds every cluster.
#pragma once
#include "host/kmeans/assign/label_store.hpp"
#include "kernels/common/random.hpp"

namespace tessera {

struct stratified_row {
  index_t row;
  index_t label;
  double own_weight;
  double weight;  ///< of all the rows that it stands for
};

/// Samples each cluster by weight, after an `assign` that found these `cluster_weights`. A cluster gets its
/// share of `count` rows, and a light one some more. Data of at most `count` rows is taken whole.
/// The rows ascend, and depend on the random stream and their numbers alone.
std::vector<stratified_row> stratified_sample(label_store& labels, const std::vector<double>& cluster_weights,
                                              kernels::random_stream random, index_t count);

/// The most rows that such a sample has.
index_t most_stratified_rows(index_t count, index_t k);

}  // namespace tessera
