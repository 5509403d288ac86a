#pragma once
#include <tessera/kmeans.hpp>

#include "host/kmeans/job.hpp"
#include "host/kmeans/source.hpp"

namespace tessera {

/// `kmeans` for any back end, source and communicator. Weights come from the source, and labels are this
/// rank's.
kmeans_model fit(const job& work, row_source& source, const kmeans_options& options);

}  // namespace tessera
