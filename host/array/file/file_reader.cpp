// A file as a source of blocks.
#include <algorithm>

#include "host/array/checks.hpp"
#include "host/array/file/file.hpp"
#include "host/array/file/file_blocks.hpp"
#include "host/array/file/file_store.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/formats/npy.hpp"
#include "host/runtime/free_memory.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera::detail {
namespace {

using shared_stream = std::shared_ptr<io::input_stream>;

/// `read` fills dense host memory with a part of a row-major array.
blocks stored_blocks(dtype type, const dims& shape, const execution& how,
                     const std::function<void(const box&, std::byte*)>& read) {
  const auto fetch = [=](const box& part) -> pending_block {
    const strided host = allocate(size_of(type), part.shape, default_split(shape), {.device = device::cpu()});
    read(part, host.data);
    return [=] { return any_array(transfer(host, how), type); };
  };
  return make_blocks(type, shape, how,
                     {fetch, [=](const dims& block) { return transfer_cost(block, shape, type); }});
}

blocks npy_blocks(const shared_stream& file, const execution& how) {
  io::array_layout layout = io::read_npy_layout(*file);
  const auto space = std::make_shared<spill_space>(
      spill_space{.budget = memory_budget(device::cpu(), how.memory) / 8, .scratch = how.scratch});
  io::read_elements(file, layout, space, 1);  // refuses a file of another size than its header says
  if (layout.fortran_order) std::ranges::reverse(layout.shape);
  const dims shape = array_dims(*file, layout.shape);
  const index_t size = size_of(layout.type);
  const blocks stored = stored_blocks(layout.type, shape, how, [=](const box& part, std::byte* to) {
    for_each_run(part, shape, [&](index_t in_block, index_t in_file, index_t count) {
      file->read_unchecked(layout.offset + in_file * size, to + in_block * size, count * size);
    });
    file->check_unchanged();
    if (layout.byte_order != std::endian::native) io::copy_swapped(to, to, part.shape.product(), size);
  });
  return layout.fortran_order ? transpose(stored, {}) : stored;
}

blocks hdf5_blocks(const shared_stream& file, const execution& how) {
  const io::box_reader dataset = io::open_hdf5_boxes(file, memory_budget(device::cpu(), how.memory) / 2);
  return stored_blocks(dataset.shape.type, array_dims(*file, dataset.shape.extents), how,
                       [=](const box& part, std::byte* to) { dataset.read(part.first, part.shape, to); });
}

blocks held_blocks(const any_array& host, const execution& how) {
  const auto fetch = [=](const box& part) -> pending_block {
    return [=] { return part_of(host, part).to(how); };
  };
  return make_blocks(host.type(), host.shape(), how, {fetch, [](const dims&) { return block_cost{}; }});
}

}  // namespace

blocks open_blocks(const shared_stream& file, const execution& how) {
  const execution resolved = resolve(how, nullptr);
  if (io::holds_hdf5(*file)) return hdf5_blocks(file, resolved);
  if (!io::is_npy(file->head(signature_bytes))) return held_blocks(read_array(file), resolved);
  return npy_blocks(file, resolved);
}

blocks open_blocks(const std::filesystem::path& path, const execution& how) {
  return open_blocks(std::make_shared<io::input_stream>(path), how);
}

}  // namespace tessera::detail
