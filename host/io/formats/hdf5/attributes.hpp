#pragma once
#include <string>
#include <vector>

#include "host/io/formats/hdf5/library.hpp"

namespace tessera::io::hdf5 {

inline bool has_attribute(hid_t object, const char* name) { return H5Aexists(object, name) > 0; }

/// Empty unless the attribute is there and is one string.
std::string text_attribute(hid_t object, const char* name);

/// Empty unless the attribute is there, and holds numbers or the text of one. A `long double` holds every
/// integer of 64 bits.
std::vector<long double> number_attribute(hid_t object, const char* name);

}  // namespace tessera::io::hdf5
