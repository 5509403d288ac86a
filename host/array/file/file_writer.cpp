// Writes an array in memory to a file of any format, or computes blocks into one.
#include <future>

#include <tessera/array/file.hpp>
#include <tessera/array/file_array.hpp>
#include <tessera/output.hpp>

#include "host/array/file/file_blocks.hpp"
#include "host/io/formats/formats.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {

namespace detail {

namespace {

/// Unlike a table, an array is never converted to a type that the format has.
io::array_writer create_array(io::output_file& file, const io::array_shape& shape) {
  const io::format& format = io::format_to_write(file.path(), /*allow_images=*/true);
  if (const dtype stored = format.stored_type(shape.type); stored != shape.type)
    file.refuse(formatted("{} has no {}; use {}", format.name, to_string(shape.type), to_string(stored)));
  if (format.holds == io::content::table && shape.extents.size() > 2)
    file.refuse(formatted("{} has at most two axes, but the array is {}; write .npy", format.name,
                          io::describe_shape(shape.extents)));
  return format.create(file, shape, {});
}

any_array dense_on_host(const any_array& values) { return values.contiguous().to({.device = device::cpu()}); }

/// Each block is written while the next is computed.
void write_blocks(io::output_file& file, const blocks& values) {
  const io::array_shape shape = {values.type, {values.shape.begin(), values.shape.end()}};
  const io::array_writer writer = create_array(file, shape);
  if (writer.offset && values.shape.product() > 0)
    file.allocate(*writer.offset, shape.rows() * shape.row_bytes());
  const auto write_block = [&](const box& part, const any_array& host) {
    io::for_each_run(shape, {part.first, part.shape}, [&](index_t in_block, index_t in_array, index_t size) {
      const char* const bytes = reinterpret_cast<const char*>(host.raw().data) + in_block;
      if (!writer.offset) return writer.write(bytes, size);
      file.write_at(*writer.offset + in_array, {bytes, bytes + size});
    });
  };
  std::future<void> writing;
  const auto take = [&](const box& part, const any_array& block) {
    const any_array host = dense_on_host(block);
    if (writing.valid()) writing.get();
    writing = std::async(in_background, write_block, part, host);
  };
  const auto cost = [&](const dims& block) { return transfer_cost(block, values.shape, values.type); };
  stream_blocks(values, {cost, writer.offset ? dims() : dims::counting(0, values.shape.size()), take});
  if (writing.valid()) writing.get();
  writer.finish();
}

}  // namespace

void save_blocks(const std::filesystem::path& path, const blocks& values) {
  io::output_file file(path);
  write_blocks(file, values);
  file.commit();
}

}  // namespace detail

void save_array(output_files& files, const std::filesystem::path& path, const any_file_array& values) {
  detail::write_blocks(files.open(path), values.raw());
}

void save_array(const std::filesystem::path& path, const any_array& values) {
  const io::array_shape shape = {values.type(), {values.shape().begin(), values.shape().end()}};
  io::output_file file(path);
  const io::array_writer writer = detail::create_array(file, shape);
  writer.write(detail::dense_on_host(values).raw().data, shape.rows() * shape.row_bytes());
  writer.finish();
  file.commit();
}

}  // namespace tessera
