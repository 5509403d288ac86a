// Brings rows to the host in the form that host code reads.
#pragma once
#include <vector>

#include "host/runtime/queue.hpp"
#include "kernels/common/kmeans/views.hpp"

namespace tessera {

/// `values` if they are in host memory, and otherwise a dense copy there, which `copy` then owns.
matrix_view on_host(const queue& on, matrix_view values, buffer& copy);

/// A matrix of any type and place, as rows of `pitch` doubles.
std::vector<double> widened(const queue& on, matrix_view values, int pitch);

/// Panels in device memory, as padded rows.
std::vector<double> download_points(const queue& on, kernels::point_panels panels, index_t count);

}  // namespace tessera
