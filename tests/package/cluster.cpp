// Writes a table, reads it back and clusters it.
#include <tessera/tessera.hpp>

int main() {
  const std::vector<double> values = {0, 0, 0, 2, 9, 9, 9, 11};
  tessera::write_table("points.csv", tessera::matrix_view(values, 2));
  const auto model = tessera::kmeans(tessera::read_table("points.csv").values, {.k = 2});
  return model.inertia == 4 && model.labels[0] == model.labels[1] ? 0 : 1;
}
