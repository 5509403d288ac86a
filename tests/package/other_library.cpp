// This stands in for an application's own HDF5 and fmt, whose symbols have no versions.
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming): these are HDF5's names
extern "C" {
int H5get_libversion(unsigned* major, unsigned* /*minor*/, unsigned* /*release*/) { return *major = 99, 0; }
// tessera calls these two, and HDF5 itself calls the others.
void H5open() { std::abort(); }
void H5Fopen() { std::abort(); }
void H5I_register() { std::abort(); }
void H5MM_xfree() { std::abort(); }
}
// NOLINTEND(readability-identifier-naming)

namespace fmt {
int version() { return 99; }
}  // namespace fmt
