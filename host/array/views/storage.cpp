// Making arrays, and moving them between devices.
#include <algorithm>

#include <tessera/buffer.hpp>

#include "host/array/checks.hpp"
#include "host/array/views/layout.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/queue.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera::detail {
namespace {

index_t checked_bytes(index_t element_size, const dims& shape) {
  index_t bytes = element_size;
  for (const index_t extent : shape)
    if (extent < 0 || __builtin_mul_overflow(bytes, std::max<index_t>(extent, 1), &bytes))
      refuse("an array of {}-byte elements cannot have the shape {}", element_size, shape);
  return shape.product() * element_size;
}

void copy_and_wait(const execution& how, void* to, const void* from, index_t bytes) {
  const default_float_mode mode;  // a GPU's driver computes on this thread too
  const queue work(how);
  work.copy(to, from, bytes);
  work.wait();
}

}  // namespace

strided allocate(index_t element_size, const dims& shape, int split, const execution& how) {
  const index_t bytes = checked_bytes(element_size, shape);
  const execution resolved = resolve(how, nullptr);
  const auto memory = std::make_shared<buffer>(bytes, resolved);
  return {memory, memory->as<std::byte>(), element_size, shape, row_major_strides(shape), split, resolved};
}

strided allocate_like(const strided& model, index_t element_size) {
  return allocate(element_size, model.shape, model.split, model.how);
}

strided wrap(const void* data, index_t element_size, index_t alignment, const dims& shape,
             const dims& strides, execution how) {
  const bool has_elements = checked_bytes(element_size, shape) > 0;
  if (has_elements && data == nullptr) refuse("wrap: the data for the shape {} is a null pointer", shape);
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0)
    refuse("wrap: the data must be aligned to {} bytes", alignment);
  if (!strides.empty() && strides.size() != shape.size())
    refuse("wrap: the strides {} must have one entry for each axis of the shape {}", strides, shape);
  const device holder = device_of(data, how);
  if (how.device.type == device::kind::automatic) how.device = holder;
  if (has_elements && how.device != holder)
    refuse("wrap: the data lies on {}, not on {}; wrap it there and call to()", to_string(holder),
           to_string(how.device));
  return {.data = static_cast<std::byte*>(const_cast<void*>(data)),
          .element_size = element_size,
          .shape = shape,
          .strides = strides.empty() ? row_major_strides(shape) : strides,
          .split = default_split(shape),
          .how = resolve(how, data)};
}

strided from_host(const void* elements, index_t count, index_t element_size, const dims& shape,
                  const execution& how) {
  const index_t bytes = checked_bytes(element_size, shape);
  if (count != shape.product())
    refuse("from: the shape {} takes {} values, not {}", shape, shape.product(), count);
  strided result = allocate(element_size, shape, default_split(shape), how);
  copy_and_wait(result.how, result.data, elements, bytes);
  return result;
}

strided filled(const void* element, index_t element_size, const dims& shape, const execution& how) {
  strided result = allocate(element_size, shape, default_split(shape), how);
  strided repeated = from_host(element, 1, element_size, {}, result.how);
  repeated.shape = shape;
  repeated.strides = dims::filled(shape.size(), 0);
  copy_elements(result, repeated);
  return result;
}

void to_host(const strided& from, void* elements) {
  const strided dense = contiguous(from);
  copy_and_wait(from.how, elements, dense.data, from.size() * from.element_size);
}

strided transfer(const strided& from, const execution& how) {
  const execution target = resolve(how, from.data);
  if (target.device == from.how.device && (!target.device.is_cuda() || target.stream == from.how.stream)) {
    strided same = from;
    same.how = target;
    return same;
  }
  const strided dense = contiguous(from);
  strided result = allocate(from.element_size, from.shape, from.split, target);
  wait(dense);
  copy_and_wait(target.device.is_cuda() ? target : from.how, result.data, dense.data,
                from.size() * from.element_size);
  return result;
}

strided contiguous(const strided& from) {
  if (from.is_contiguous()) return from;
  strided result = allocate_like(from, from.element_size);
  copy_elements(result, from);
  return result;
}

void assign(const strided& to, const strided& from) {
  if (to.shape != from.shape)
    refuse("assign: the shape {} cannot take an array of shape {}", to.shape, from.shape);
  copy_elements(to, transfer(from, to.how));
}

void wait(const strided& array) {
  const default_float_mode mode;
  queue(array.how).wait();
}

strided concatenate(const strided& front, const strided& back, index_t axis) {
  check_axes("concatenate", {axis}, front.shape);
  const dims others = other_axes({axis}, front.rank());
  if (back.rank() != front.rank() || back.split != front.split ||
      back.shape.select(others) != front.shape.select(others))
    refuse("concatenate: {} and {} may differ only on axis {}", describe(front), describe(back), axis);
  dims shape = front.shape;
  shape[axis] += back.shape[axis];
  strided result = allocate(front.element_size, shape, front.split, front.how);
  assign(narrow(result, axis, 0, front.shape[axis]), front);
  assign(narrow(result, axis, front.shape[axis], back.shape[axis]), back);
  return result;
}

}  // namespace tessera::detail
