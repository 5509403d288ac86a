// Brings rows to the host in the form that host code reads, and back.
#pragma once
#include <vector>

#include "host/points/center_matrix.hpp"
#include "host/runtime/queue.hpp"
#include "kernels/common/kmeans/views.hpp"

namespace tessera {

/// `values` if they are in host memory, and otherwise a dense copy there, which `copy` then owns.
matrix_view on_host(const queue& on, matrix_view values, buffer& copy);

/// A matrix of any type and place.
center_matrix widened(const queue& on, matrix_view values);

/// Panels in device memory.
center_matrix download_points(const queue& on, kernels::point_panels panels, index_t count);

/// A `center_table` in device memory, and the way there.
center_matrix download_centers(const queue& on, const kernels::center_table& centers);
buffer upload_centers(const queue& on, const center_matrix& centers);

}  // namespace tessera
