// `kmeans` and `predict` for any back end, source and communicator.
#pragma once
#include <tessera/kmeans.hpp>

#include "host/points/job.hpp"

namespace tessera {

/// Weights come from the source. The labels are this rank's, and a sink gets their numbers in the whole job.
kmeans_model fit(const job& work, row_source& raw, const kmeans_options& options);

/// The same for a part of a larger job's rows, which that job has checked.
kmeans_model fit_subset(const job& work, row_source& raw, const kmeans_options& options);

/// `partial_fit` for a model that has centers.
kmeans_model fit_further(const job& work, row_source& raw, const kmeans_model& model,
                         const kmeans_options& options);

/// `all_distances`, for a job on the CPU.
matrix measure_all(const job& work, row_source& raw, matrix_view centers, const predict_options& options);

/// Labels this rank's rows in one pass, and gives `take` each batch's results in the device's memory.
void label_rows(const job& work, row_source& raw, matrix_view centers, const stream_predict_options& options,
                const prediction_sink& take);

}  // namespace tessera
