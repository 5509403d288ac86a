// Finds the columns that only number the rows.
#pragma once
#include <vector>

#include <tessera/io.hpp>

#include "host/runtime/spill_store.hpp"

namespace tessera::io {

/// The columns that count up by one through 20 rows or more, ascending. `values` are this process's rows, as
/// float64. A counter may miss a number for each of the table's `lines` that gives it no value.
std::vector<index_t> find_counters(const spill_store& values, index_t width, index_t lines,
                                   const process_share& processes);

}  // namespace tessera::io
