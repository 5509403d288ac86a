#pragma once
#include <nanobind/nanobind.h>

namespace tessera::python {

void define_clustering(nanobind::module_& module);
void define_filters(nanobind::module_& module);

}  // namespace tessera::python
