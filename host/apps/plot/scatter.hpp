#pragma once
#include "host/apps/plot/flatten.hpp"

namespace tessera::plot {

/// The rows in their clusters' colours, the centers, and a legend whose first line begins at `legend`.
void draw_clusters(drawing& out, box area, point legend, const flat_view& view,
                   std::span<const index_t> sizes);

}  // namespace tessera::plot
