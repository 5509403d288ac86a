// A `file_array` without its element type. Each function is documented at the one that calls it.
#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include <tessera/array/filters.hpp>
#include <tessera/array/part.hpp>
#include <tessera/array/statistics.hpp>

namespace tessera::detail {

struct block_source;

/// An array of which any block can be made on demand.
struct blocks {
  std::shared_ptr<const block_source> source;
  dtype type;
  dims shape;
  execution how;
  bool is_image = false;
};

blocks open_blocks(const std::filesystem::path& path, const execution& how);
void save_blocks(const std::filesystem::path& path, const blocks& values);
any_array load_blocks(const blocks& values);

/// Takes a block with its halo, and the index of their first element. Returns an array of the same shape.
using block_work = std::function<any_array(const any_array&, const dims& first)>;

blocks map_blocks(const blocks& values, dtype out, const halo_plan& halo, block_work work);
blocks convert(const blocks& values, dtype to);
blocks transpose(const blocks& values, const dims& order);
strided summarize(const blocks& values, dtype type, statistic kind, const reduce_options& over, dtype out);

// With these three, the functions of filters.hpp take a `file_array`.
blocks apply_filter(const blocks& image, dtype type, const filter_kind& kind, const filter_options& options);
inline blocks chunks_of(const blocks& values) { return values; }
inline blocks with_elements(const blocks&, blocks elements) { return elements; }

}  // namespace tessera::detail
