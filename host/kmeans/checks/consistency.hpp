// What the ranks of a job must have in common. Each function throws `input_error` on all of them.
#pragma once
#include <tessera/kmeans.hpp>

#include "host/points/job.hpp"

namespace tessera {

void require_same_options(const job& work, kmeans_options options);
void require_same_centers(const job& work, matrix_view centers, tessera::metric metric);
void require_same_model(const job& work, const kmeans_model& model);

}  // namespace tessera
