#pragma once
#include <tessera/kmeans.hpp>

#include "host/apps/plot/svg.hpp"

namespace tessera::plot {

void draw_convergence(drawing& out, box area, std::span<const double> errors, method way);

/// The inertia, the silhouette and the Davies-Bouldin index against k.
void draw_scores(drawing& out, std::span<const box, 3> areas, std::span<const k_scores> tried,
                 index_t suggested);

}  // namespace tessera::plot
