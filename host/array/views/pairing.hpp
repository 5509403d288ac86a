#pragma once
#include <tessera/array/strided.hpp>

namespace tessera::detail {

/// Copies between two views of one shape on one device.
void copy_elements(const strided& to, const strided& from);

}  // namespace tessera::detail
