// Opens a file of any format as an array in memory, or as a source of blocks.
#include <tessera/array/file.hpp>

#include "host/array/file/file_blocks.hpp"
#include "host/io/formats/formats.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/free_memory.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {

namespace detail {

namespace {

std::shared_ptr<io::array_reader> open_array(const io::input& source, const io::open_request& request) {
  const default_float_mode mode;
  table about = {.path = source.path};
  std::shared_ptr<io::array_reader> reader = source.format.open(source, request, about).reader;
  // An array has no place for a note, and nothing may be left out or assumed in silence.
  if (!about.notes.empty())
    throw file_error(
        io::in_file(source.path),
        formatted("only a plain text of numbers is read as an array, so convert this table first ({})",
                  about.notes.front()));
  if (const std::size_t axes = reader->shape().extents.size(); axes > max_rank)
    throw file_error(io::in_file(source.path),
                     formatted("it has {} axes, but an array has at most {}", axes, max_rank));
  return reader;
}

/// The elements are copied only if the reader does not have them as they are needed.
any_array read_whole(io::array_reader& reader) {
  const dtype type = reader.shape().type;
  const index_t size = size_of(type);
  const dims shape(reader.shape().extents);
  const std::shared_ptr<void> elements = reader.in_place(/*may_map=*/true);
  strided raw = elements ? wrap(elements.get(), size, size, shape, {}, {})
                         : allocate(size, shape, default_split(shape), {.device = device::cpu()});
  if (elements)
    raw.owner = elements;
  else
    reader.read({}, raw.data);
  return {raw, type};
}

blocks stored_blocks(const std::shared_ptr<io::array_reader>& reader, const execution& how) {
  if (const auto stored = reader->transposed()) return transpose(stored_blocks(stored, how), {});
  const dtype type = reader->shape().type;
  const dims shape(reader->shape().extents);
  const auto fetch = [=](const box& part) -> pending_block {
    const strided host = allocate(size_of(type), part.shape, default_split(shape), {.device = device::cpu()});
    reader->read({part.first, part.shape}, host.data);
    return [=] { return any_array(transfer(host, how), type); };
  };
  return make_blocks(type, shape, how,
                     {fetch, [=](const dims& block) { return transfer_cost(block, shape, type); }});
}

/// An image has been decoded whole, so its blocks are views that cost nothing.
blocks image_blocks(const any_array& host, const execution& how) {
  const auto fetch = [=](const box& part) -> pending_block {
    return [=] { return part_of(host, part).to(how); };
  };
  blocks image =
      make_blocks(host.type(), host.shape(), how, {fetch, [](const dims&) { return block_cost{}; }});
  image.is_image = true;
  return image;
}

}  // namespace

blocks open_blocks(const std::filesystem::path& path, const execution& how) {
  const io::input source = io::identify(path);
  const execution resolved = resolve(how, nullptr);
  const index_t budget = memory_budget(device::cpu(), how.memory);
  const auto space = std::make_shared<spill_space>(spill_space{.budget = budget / 8, .scratch = how.scratch});
  // One thread reads the next block while the others compute.
  const auto reader = open_array(
      source, {.options = {.keep_ids = true, .threads = 1}, .space = space, .chunk_memory = budget / 2});
  return source.format.holds == io::content::image ? image_blocks(read_whole(*reader), resolved)
                                                   : stored_blocks(reader, resolved);
}

}  // namespace detail

any_array load_array(const std::filesystem::path& path) {
  return detail::read_whole(*detail::open_array(io::identify(path), {.options = {.keep_ids = true}}));
}

}  // namespace tessera
