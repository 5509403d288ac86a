// Computes blocks into a file.
#include <future>

#include "host/array/checks.hpp"
#include "host/array/file/file.hpp"
#include "host/array/file/file_blocks.hpp"
#include "host/array/file/file_store.hpp"
#include "host/io/file_name.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/formats/image/image.hpp"
#include "host/io/formats/npy.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::detail {
namespace {

/// Calls `write(offset, bytes, size)` for every stretch of the elements, while the next block is computed.
void write_runs(const blocks& values, const dims& ordered_axes,
                const std::function<void(index_t, const std::byte*, index_t)>& write) {
  const index_t size = size_of(values.type);
  const auto write_block = [&](const box& part, const any_array& host) {
    for_each_run(part, values.shape, [&](index_t in_block, index_t in_file, index_t count) {
      write(in_file * size, host.raw().data + in_block * size, count * size);
    });
  };
  std::future<void> writing;
  const auto take = [&](const box& part, const any_array& block) {
    const any_array host = block.contiguous().to({.device = device::cpu()});
    if (writing.valid()) writing.get();
    writing = std::async(in_background, write_block, part, host);
  };
  const auto cost = [&](const dims& block) { return transfer_cost(block, values.shape, values.type); };
  stream_blocks(values, {cost, ordered_axes, take});
  if (writing.valid()) writing.get();
}

void write_anywhere(io::output_file& file, index_t start, const blocks& values) {
  if (values.shape.product() == 0) return;
  file.allocate(start, values.shape.product() * static_cast<index_t>(size_of(values.type)));
  write_runs(values, {}, [&](index_t offset, const std::byte* bytes, index_t size) {
    file.write_at(start + offset, {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
  });
}

}  // namespace

void write_blocks(io::output_file& file, const blocks& values) {
  const dims& shape = values.shape;
  const array_writer format = array_writer_for(file.path());
  if (format == io::write_png) return write_array(file, load_blocks(values));
  if (format == io::write_hdf5)
    return write_anywhere(file, io::reserve_hdf5(file, {values.type, {shape.begin(), shape.end()}}), values);

  io::write_npy_header(file, values.type, shape);
  if (file.temporary_path().empty() || io::is_gzip_name(file.path()))
    return write_runs(values, dims::counting(0, shape.size()),
                      [&](index_t, const std::byte* bytes, index_t size) { file.write(bytes, size); });
  write_anywhere(file, file.size(), values);
}

void save_blocks(const std::filesystem::path& path, const blocks& values) {
  io::output_file file(path);
  write_blocks(file, values);
  file.commit();
}

}  // namespace tessera::detail
