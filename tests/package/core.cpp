// Clusters with the core library alone.
#include <tessera/kmeans.hpp>

int main() {
  const std::vector<double> values = {0, 0, 0, 2, 9, 9, 9, 11};
  return tessera::kmeans(tessera::matrix_view(values, 2), {.k = 2}).inertia == 4 ? 0 : 1;
}
