#include "host/io/table/convert.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io {
namespace {

/// Holds every value of `T`. Passing through it takes three loops for each target type in place of twelve.
template <class T>
using wide = std::conditional_t<std::is_integral_v<T> && sizeof(T) == 8, T, double>;

template <class To, class Wide>
bool narrow(Wide value, To& result) {
  const auto real = static_cast<double>(value);
  if constexpr (std::is_integral_v<To> && std::is_integral_v<Wide>) {
    result = static_cast<To>(value);
    return std::in_range<To>(value);
  } else if constexpr (std::is_integral_v<To>) {
    using limits = std::numeric_limits<To>;
    const bool in_range = real >= limits::min() && real < static_cast<double>(limits::max()) + 1;
    result = static_cast<To>(in_range ? real : 0);
    return static_cast<double>(result) == real;
  } else {
    if constexpr (std::is_floating_point_v<To>)
      result = static_cast<To>(value);
    else
      result = To::nearest(real);
    return std::isinf(static_cast<double>(result)) == std::isinf(real);
  }
}

/// Returns how many elements fit before the first that does not.
template <class Wide>
index_t narrow_block(std::span<const Wide> values, void* to, dtype type) {
  return visit(type, [&]<class To>(To) {
    index_t done = 0;
    while (done < std::ssize(values) && narrow(values[done], static_cast<To*>(to)[done])) ++done;
    return done;
  });
}

template <class From>
std::optional<misfit> convert_from(matrix_view from, std::byte* to, dtype type, int threads) {
  constexpr index_t block = 1024;
  const index_t columns = from.columns();
  const index_t count = from.rows() * columns;
  const index_t padding = from.stride() - columns;
  const auto element = [&, elements = static_cast<const From*>(from.data())](index_t index) {
    return static_cast<wide<From>>(elements[padding == 0 ? index : index + index / columns * padding]);
  };

  std::atomic<index_t> earliest = count;
  parallel_for(threads, count, 64 * block, [&](index_t begin, index_t end) {
    std::array<wide<From>, block> values;

    for (index_t start = begin; start < end; start += block) {
      const index_t size = std::min(block, end - start);
      for (index_t i = 0; i < size; ++i) values[i] = element(start + i);
      const index_t done =
          narrow_block<wide<From>>(std::span(values).first(size), to + start * size_of(type), type);
      if (done == size) continue;
      for (index_t seen = earliest; start + done < seen;) earliest.compare_exchange_weak(seen, start + done);
      return;
    }
  });
  const index_t first_misfit = earliest;
  if (first_misfit == count) return std::nullopt;
  return misfit{first_misfit / columns, first_misfit % columns,
                formatted("{} cannot hold {}", to_string(type), element(first_misfit))};
}

/// The bits of a float type's significand; 64 for an integer type.
int exact_bits(dtype type) {
  switch (type) {
    case dtype::float64: return 53;
    case dtype::float32: return 24;
    case dtype::float16: return 11;
    case dtype::bfloat16: return 8;
    default: return 64;
  }
}

/// Gives 0 for a float with a fraction, or one so large that it cannot have a fraction.
template <class T>
std::uint64_t size_of_integer(T value) {
  if constexpr (std::is_integral_v<T>) {
    const auto bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
    return std::cmp_less(value, 0) ? -bits : bits;
  } else {
    const double size = std::abs(static_cast<double>(value));
    return size < 0x1p52 && size == std::floor(size) ? static_cast<std::uint64_t>(size) : 0;
  }
}

}  // namespace

std::optional<misfit> find_lost_digits(matrix_view from, dtype type, bool parsed) {
  const int bits = exact_bits(type);
  return visit(from.type(), [&]<class From>(From) -> std::optional<misfit> {
    if (bits >= (std::is_integral_v<From> ? 8 * int{sizeof(From)} : parsed ? 53 : 0)) return {};
    for (index_t row = 0; row < from.rows(); ++row) {
      const auto* const cells = static_cast<const From*>(from.row(row));
      for (index_t column = 0; column < from.columns(); ++column)
        if (const std::uint64_t size = size_of_integer(cells[column]);
            size >> bits != 0 && std::bit_width(size) - std::countr_zero(size) > bits)
          return misfit{row, column,
                        formatted("{} cannot hold all digits of {}", to_string(type),
                                  static_cast<wide<From>>(cells[column]))};
    }
    return {};
  });
}

std::optional<misfit> copy_converted(matrix_view from, void* to, dtype type, int threads) {
  return visit(from.type(), [&]<class From>(From) {
    return convert_from<From>(from, static_cast<std::byte*>(to), type, resolve_threads(threads));
  });
}

}  // namespace tessera::io
