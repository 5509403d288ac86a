// Arrays as binary files store them: a header, then the elements.
#pragma once
#include <bit>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tessera/element.hpp>

#include "host/io/input_file.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

static_assert(std::endian::native == std::endian::little, "little-endian files are mapped as they are");

/// Host elements in C order and native byte order. Copies share them.
struct nd_array {
  dtype type;
  std::vector<index_t> shape;
  std::shared_ptr<void> elements;
};

/// What a header says about the elements that follow it.
struct array_layout {
  std::size_t offset;
  dtype type;
  std::vector<index_t> shape;
  std::endian byte_order = std::endian::little;
  bool fortran_order = false;
};

/// The elements of `file`, which must end with them. They are copied only if their order or alignment is not
/// the machine's.
nd_array load_elements(const input_file& file, const array_layout& layout, int threads);

/// Copies `count` elements of `size` bytes, reversing the bytes of each.
void copy_swapped(void* to, const void* from, index_t count, std::size_t size);

/// An extent as a 32-bit header field. Refuses one that is too large.
std::int32_t extent_field(const output_file& file, index_t extent);

/// "2 x 3 x 4".
std::string describe_shape(std::span<const index_t> shape);

}  // namespace tessera::io
