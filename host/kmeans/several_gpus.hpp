// One caller's rows on several GPUs: each is a rank with an equal share, and the results are joined again.
#pragma once
#include <tessera/kmeans.hpp>

#include "host/points/job.hpp"

namespace tessera {

/// Runs a job on each device that `how` names, with its share of the rows. Rank 0 is the calling thread.
void run_on_shares(row_source& source, const execution& how,
                   const std::function<void(const job&, row_source&)>& run);

kmeans_model fit_on_several_gpus(row_source& source, const kmeans_options& options, const execution& how);

/// The outputs' lengths must have been checked.
void predict_on_several_gpus(matrix_view points, matrix_view centers, std::span<label_t> labels,
                             const predict_options& options, const execution& how);

}  // namespace tessera
