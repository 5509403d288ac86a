// Refusals of values whose differences vanish in the reference distance, which would then call them equal.
#pragma once
#include "host/points/dataset.hpp"

namespace tessera {

/// Throws `input_error` if every value is that small.
void refuse_vanishing_values(const dataset& data);

/// Throws `input_error` if two centers differ only in such values.
void refuse_vanishing_gaps(const center_matrix& centers, tessera::metric metric);

/// Whether any value is that small.
bool has_tiny_values(const dataset& data);

/// Throws `input_error` if such values have decided a fit: they alone tell two centers apart, or rows that
/// share a center while another is unused.
void refuse_underflowed_fit(dataset& data, const center_matrix& centers);

}  // namespace tessera
