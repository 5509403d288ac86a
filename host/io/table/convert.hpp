#pragma once
#include <optional>

#include <tessera/error.hpp>
#include <tessera/matrix.hpp>

namespace tessera::io {

/// An element that a conversion cannot hold.
struct misfit {
  index_t row;
  index_t column;
  message cause;
};

/// Copies `from` to dense elements of `type`. Floats are rounded to the nearest; an overflow, or a fraction
/// for an integer, is a misfit. Returns the first misfit, if there is one.
std::optional<misfit> copy_converted(matrix_view from, void* to, dtype type, int threads);

/// The first integer of `from` that the float type `type` would round. If `from` is `parsed` from text, its
/// whole numbers count as integers.
std::optional<misfit> find_lost_digits(matrix_view from, dtype type, bool parsed = false);

}  // namespace tessera::io
