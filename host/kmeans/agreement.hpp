// What the ranks of a job must have in common. Each function throws `input_error` on all of them.
#pragma once
#include <tessera/kmeans.hpp>

#include "host/points/job.hpp"

namespace tessera {

/// A rank with no rows need not say whether they are weighted, nor, with 0 columns, what they would look
/// like.
job_shape shape_of_job(const job& work, const row_source& source);

void require_same_options(const job& work, const kmeans_options& options);
void require_same_centers(const job& work, matrix_view centers, metric measure);
void require_same_model(const job& work, const kmeans_model& model);

}  // namespace tessera
