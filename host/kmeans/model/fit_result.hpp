// Turns the last labelling of a fit into what the caller gets.
#pragma once
#include "host/kmeans/clustering.hpp"
#include "host/kmeans/model/checkpoint.hpp"

namespace tessera {

/// The model but for its labels. `pass` is the labelling by the state's centers.
kmeans_model model_of(const dataset& data, const start_state& state, clustering::pass_report pass,
                      dtype center_type);

/// Sends the labels where the options say, or else to the model.
void deliver_labels(label_store& labels, const kmeans_options& options, kmeans_model& model);

}  // namespace tessera
