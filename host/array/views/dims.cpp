#include <algorithm>

#include <tessera/array/dims.hpp>

#include "host/array/checks.hpp"
#include "host/runtime/format.hpp"

namespace tessera {

dims::dims(std::span<const index_t> values) {
  if (values.size() > max_rank)
    detail::refuse("({}) has {} axes, but an array has at most {}", join_text(values, ", "), values.size(),
                   max_rank);
  for (const index_t value : values) push_back(value);
}

dims dims::filled(int count, index_t value) {
  dims result;
  for (int i = 0; i < count; ++i) result.push_back(value);
  return result;
}

dims dims::counting(int first, int last) {
  dims result;
  for (int value = first; value < last; ++value) result.push_back(value);
  return result;
}

void dims::push_back(index_t value) {
  if (size_ == max_rank)
    detail::refuse("{} cannot take another axis: an array has at most {}", *this, max_rank);
  values_[size_++] = value;
}

dims dims::select(const dims& axes) const {
  dims result;
  for (const index_t axis : axes) result.push_back(values_[axis]);
  return result;
}

bool dims::contains(index_t value) const { return std::ranges::contains(*this, value); }

index_t dims::product() const {
  index_t result = 1;
  for (const index_t value : *this)
    if (__builtin_mul_overflow(result, value, &result))
      detail::refuse("the shape {} overflows 64 bits", *this);
  return result;
}

dims join(dims front, const dims& back) {
  for (const index_t value : back) front.push_back(value);
  return front;
}

std::string to_string(const dims& values) { return formatted("({})", join_text(values, ", ")); }

}  // namespace tessera
