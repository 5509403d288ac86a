// `kmeans` and `predict` for any back end, source and communicator.
#pragma once
#include <tessera/kmeans.hpp>

#include "host/kmeans/job.hpp"

namespace tessera {

/// Weights come from the source. The labels are this rank's, and a sink gets their numbers in the whole job.
kmeans_model fit(const job& work, row_source& source, const kmeans_options& options);

/// Labels this rank's rows in one pass, and gives `take` each batch's results in the device's memory.
void label_rows(const job& work, row_source& source, matrix_view centers,
                const stream_predict_options& options, const prediction_sink& take);

}  // namespace tessera
