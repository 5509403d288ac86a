#include "host/io/formats/hdf5/dataset.hpp"

#include <algorithm>
#include <numeric>

#include <tessera/buffer.hpp>

#include "host/io/byte_order.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io::hdf5 {
namespace {

// HDF5 1.10 was measured to take 6.5 KB for each chunk that a read meets, and 540 KB for each open file.
constexpr hsize_t memory_per_chunk = 8 << 10;
constexpr hsize_t memory_per_source = 512 << 10;
constexpr hsize_t memory_per_read = 8 << 20;
/// Half of the usual limit on open files, past which the library would give fill values.
constexpr std::size_t most_open_sources = 512;

/// Copies a dense block to elements that lie `strides` apart on each axis. Returns the end of the block.
template <class Word>
const Word* scatter(const Word* from, std::span<const hsize_t> counts, const hsize_t* strides, Word* to) {
  if (counts.size() == 1)
    for (hsize_t i = 0; i < counts[0]; ++i) to[i * strides[0]] = *from++;
  else
    for (hsize_t i = 0; i < counts[0]; ++i)
      from = scatter(from, counts.subspan(1), strides + 1, to + i * strides[0]);
  return from;
}

}  // namespace

dataset::dataset(std::shared_ptr<input_stream> file)
    : file_(std::move(file)), stamp_(file_->absolute_path()) {
  const quiet silence;
  id_ = open_dataset(*file_);
  const std::filesystem::path holder = file_holding(id_);
  holder_ = holder == file_->absolute_path() ? file_ : std::make_shared<input_stream>(holder);
  holder_->lock();
  sources_ = find_virtual_sources(*file_, id_);
  shape_ = shape_of(*file_, id_);
  chunk_ = chunk_of(id_);
  // MATLAB's arrays are column-major, and it stores them with the axes reversed.
  reversed_ = shape_.extents.size() > 1 && has_attribute(id_, "MATLAB_class");
  if (reversed_) std::ranges::reverse(shape_.extents);
  if (!chunk_.empty() && H5Pget_nfilters(handle(H5Dget_create_plist(id_))) > 0)
    compressed_rows_ = static_cast<index_t>(reversed_ ? chunk_.back() : chunk_.front());
}

void dataset::require_chunks_within(index_t memory) const {
  if (compressed_rows_ == 0) return;
  const hsize_t needed = 2 * product_of(chunk_) * size_of(shape_.type);  // packed and unpacked
  if (needed > std::max<hsize_t>(memory, memory_per_read))
    file_->refuse(
        formatted("a compressed chunk takes {} bytes to decode, but the memory budget leaves {}; "
                  "raise it, or save the dataset in smaller chunks",
                  needed, memory));
}

std::vector<std::filesystem::path> dataset::holders() const {
  std::vector files = {holder_->absolute_path()};
  for (const virtual_source& source : sources_) files.push_back(source.file);
  return files;
}

hid_t dataset::id() {
  if (id_ >= 0) return id_;
  if (file_stamp(file_->absolute_path()) != stamp_) file_->refuse("the file has changed since it was opened");
  holder_->lock();
  return id_ = open_dataset(*file_);
}

void dataset::close() {
  id_ = {};
  open_sources_.clear();
  file_->close();
  holder_->close();
}

void dataset::read(const io::box& part, void* to) {
  const quiet silence;
  const box whole = stored_box(part.first, part.counts);
  for_each_piece(whole, reversed_, [&](const box& piece) {
    if (reversed_)
      read_reversed(piece, whole, to);
    else
      read_piece(piece, whole, to);
  });
}

bool dataset::any_piece(const std::function<bool(const void*, index_t)>& test) {
  const quiet silence;
  bool found = false;
  for_each_piece(stored_box({}, {}), /*buffered=*/true, [&](const box& piece) {
    if (found) return;
    const buffer elements(product_of(piece.counts) * size_of(shape_.type));
    read_piece(piece, piece, elements.data());
    found = test(elements.data(), static_cast<index_t>(product_of(piece.counts)));
  });
  return found;
}

dataset::box dataset::stored_box(std::span<const index_t> first, std::span<const index_t> counts) const {
  box part = {std::vector<hsize_t>(shape_.extents.size()), {shape_.extents.begin(), shape_.extents.end()}};
  if (shape_.extents.empty()) return part;
  std::ranges::copy(first, part.first.begin());
  std::ranges::copy(counts, part.counts.begin());
  if (reversed_) {
    std::ranges::reverse(part.first);
    std::ranges::reverse(part.counts);
  }
  return part;
}

std::set<std::size_t> dataset::sources_in(const box& part) const {
  std::vector<hsize_t> last = part.first;
  for (std::size_t axis = 0; axis < last.size(); ++axis) last[axis] += part.counts[axis] - 1;
  std::set<std::size_t> met;
  for (std::size_t i = 0; i < sources_.size(); ++i)
    if (H5Sselect_intersect_block(*sources_[i].region, part.first.data(), last.data()) != 0) met.insert(i);
  return met;
}

hsize_t dataset::memory_to_read(const box& part, bool buffered) const {
  hsize_t chunks = 1;
  for (std::size_t axis = 0; axis < chunk_.size(); ++axis)
    chunks *= (part.first[axis] + part.counts[axis] - 1) / chunk_[axis] - part.first[axis] / chunk_[axis] + 1;
  const std::set<std::size_t> sources = sources_in(part);
  for (const std::size_t i : sources)
    if (sources_[i].chunk_size > 0)
      chunks = std::max(chunks, product_of(part.counts) / sources_[i].chunk_size);
  // Nested sources are left out, since a smaller box would meet just as many.
  const hsize_t direct = std::ranges::count_if(sources, [&](std::size_t i) { return !sources_[i].nested; });
  return chunks * memory_per_chunk + direct * memory_per_source +
         (buffered ? product_of(part.counts) * size_of(shape_.type) : 0);
}

/// Halves a box that is too costly, on the axis where the halves share the fewest chunks and sources.
void dataset::for_each_piece(const box& part, bool buffered,
                             const std::function<void(const box&)>& take) const {
  if (product_of(part.counts) == 0) return;
  if (product_of(part.counts) == 1 || memory_to_read(part, buffered) <= memory_per_read) return take(part);
  std::pair<box, box> best;
  std::optional<hsize_t> least;
  for (std::size_t axis = 0; axis < part.counts.size(); ++axis) {
    if (part.counts[axis] == 1) continue;
    box low = part;
    box high = part;
    low.counts[axis] /= 2;
    high.first[axis] += low.counts[axis];
    high.counts[axis] -= low.counts[axis];
    const hsize_t memory = memory_to_read(low, buffered) + memory_to_read(high, buffered);
    if (least && *least <= memory) continue;
    least = memory;
    best = {low, high};
  }
  for_each_piece(best.first, buffered, take);
  for_each_piece(best.second, buffered, take);
}

/// `to` holds `whole`, dense.
void dataset::read_piece(const box& piece, const box& whole, void* to) {
  // The library keeps every source open until the virtual dataset is closed.
  const std::set<std::size_t> sources = sources_in(piece);
  if (sources.size() > most_open_sources)
    file_->refuse(
        formatted("one read needs {} sources, but at most {} may be open; name the inner virtual datasets",
                  sources.size(), most_open_sources));
  open_sources_.insert_range(sources);
  if (open_sources_.size() > std::max<hsize_t>(sources.size(), memory_per_read / memory_per_source)) {
    id_ = {};
    open_sources_ = sources;
  }

  const handle in_file(checked(file_->name(), H5Dget_space(id())));
  const handle in_memory(
      H5Screate_simple(static_cast<int>(whole.counts.size()), whole.counts.data(), nullptr));
  if (!piece.counts.empty()) {
    std::vector<hsize_t> within(piece.first.size());
    std::ranges::transform(piece.first, whole.first, within.begin(), std::minus());
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, piece.first.data(), nullptr, piece.counts.data(), nullptr);
    H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, within.data(), nullptr, piece.counts.data(), nullptr);
  }
  const handle type = native_type(shape_.type);
  checked(file_->name(), H5Dread(id_, type, in_memory, in_file, H5P_DEFAULT, to));

  // The library would not notice, and reads zeros where a file has shrunk.
  holder_->check_unchanged();
  for (const std::size_t i : sources)
    if (file_stamp(sources_[i].file) != sources_[i].stamp)
      file_->refuse(formatted("its source {} has changed since it was opened", sources_[i].file.string()));
}

/// `to` holds `whole`, with the first of the stored axes as its last.
void dataset::read_reversed(const box& piece, const box& whole, void* to) {
  const buffer stored(product_of(piece.counts) * size_of(shape_.type));
  read_piece(piece, piece, stored.data());
  std::vector<hsize_t> strides(whole.counts.size());
  std::exclusive_scan(whole.counts.begin(), whole.counts.end(), strides.begin(), hsize_t{1},
                      std::multiplies());
  hsize_t start = 0;
  for (std::size_t axis = 0; axis < strides.size(); ++axis)
    start += (piece.first[axis] - whole.first[axis]) * strides[axis];
  visit_word(size_of(shape_.type), [&]<class Word>(Word) {
    scatter(stored.as<Word>(), piece.counts, strides.data(), static_cast<Word*>(to) + start);
  });
}

}  // namespace tessera::io::hdf5
