// Tells whether the numbers in a table's first line are values or the names of columns.
#pragma once
#include <span>

#include "host/io/formats/text/dialect.hpp"

namespace tessera::io {

enum class first_line { row, likely_row, ambiguous, header };

/// `lines` are the first records of a table, and not none.
first_line judge_first_line(std::span<const record> lines);

}  // namespace tessera::io
