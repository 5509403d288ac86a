// The caller's initial centers, which are in the rows' own units.
#pragma once
#include "host/points/dataset.hpp"

namespace tessera {

/// They are checked and scaled. The result is empty if there are none.
center_matrix given_centers(const queue& on, const kmeans_options& options, const column_scaling& scaling,
                            dtype type);

/// A standardized model's centers are easily passed back as they are. Throws `input_error` if the initial
/// centers evidently suit the standardized rows of `data` without scaling, and `given` would start elsewhere.
void refuse_standardized_centers(dataset& data, const kmeans_options& options, const center_matrix& given,
                                 bool iterates);

}  // namespace tessera
