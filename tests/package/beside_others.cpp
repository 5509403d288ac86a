// The application's calls must reach its own HDF5 and fmt, and tessera's must not.
#include <tessera/io.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): this is HDF5's name
extern "C" int H5get_libversion(unsigned* major, unsigned* minor, unsigned* release);

namespace fmt {
int version();
}  // namespace fmt

int main() {
  const std::vector<double> values = {1, 2, 3, 4};
  tessera::write_table("points.h5", tessera::matrix_view(values, 2));
  const bool read_back = tessera::read_table("points.h5").values.values<double>()[3] == 4;
  unsigned version[3] = {};
  H5get_libversion(&version[0], &version[1], &version[2]);
  return read_back && version[0] == 99 && fmt::version() == 99 ? 0 : 1;
}
