#include <limits>

#include "host/array/checks.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::detail {
namespace {

struct value_set {
  bool is_integer;
  bool is_signed;
  int digits;
  int max_exponent;
};

value_set values_of(dtype type) {
  if (type == dtype::float16) return {false, true, 11, 16};
  if (type == dtype::bfloat16) return {false, true, 8, 128};
  return visit(type, []<class T>(T) {
    using limits = std::numeric_limits<T>;
    return value_set{limits::is_integer, limits::is_signed, limits::digits, limits::max_exponent};
  });
}

bool holds_all(value_set to, value_set from) {
  return (from.is_integer || !to.is_integer) && (to.is_signed || !from.is_signed) &&
         to.digits >= from.digits && to.max_exponent >= from.max_exponent;
}

}  // namespace

strided convert(const strided& array, dtype from, dtype to, bool only_safe) {
  if (only_safe && !holds_all(values_of(to), values_of(from)))
    refuse("astype: {} cannot hold every {} value, and the casting is safe", to_string(to), to_string(from));
  if (from == to) return array;
  strided result = allocate_like(array, size_of(to));
  kernels::tiled::convert(contiguous(array), from, result, to, nullptr, nullptr);
  return result;
}

strided clip(const strided& array, dtype type, const void* low, const void* high) {
  strided result = allocate_like(array, array.element_size);
  kernels::tiled::convert(contiguous(array), type, result, type, low, high);
  return result;
}

}  // namespace tessera::detail
