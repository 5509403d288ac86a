#include <algorithm>
#include <cmath>

#include <tessera/error.hpp>

#include "host/io/file_name.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/formats/hdf5/packing.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

class dataset_reader final : public row_reader {
 public:
  explicit dataset_reader(hdf5::dataset data) : row_reader(data.shape()), data_(std::move(data)) {}

  void read(index_t first, index_t count, void* to) override { data_.read({&first, 1}, {&count, 1}, to); }
  void close() override { data_.close(); }

 private:
  hdf5::dataset data_;
};

/// Takes whole chunks where memory allows, since a part of one costs as much to decode.
std::unique_ptr<row_reader> decode_once(hdf5::dataset& data, const std::shared_ptr<spill_space>& space) {
  const array_shape& shape = data.shape();
  const index_t piece = rows_per_piece(shape.row_bytes());
  const index_t chunk = data.compressed_rows();
  const index_t most = piece * std::clamp<index_t>(space->budget >> 21, 4, 32);  // of 1 MiB each
  const index_t step = std::min((piece + chunk - 1) / chunk * chunk, most);
  const auto store = std::make_shared<spill_store>(space);
  for (index_t first = 0; first < shape.rows(); first += step) {
    const index_t count = std::min(step, shape.rows() - first);
    data.read({&first, 1}, {&count, 1}, store->room(count * shape.row_bytes()));
    store->commit(count * shape.row_bytes());
  }
  return read_store(store, shape);
}

class unpacking_reader final : public row_reader {
 public:
  unpacking_reader(std::unique_ptr<row_reader> stored, hdf5::packing packing)
      : row_reader({packing.type(), stored->shape().extents}),
        stored_(std::move(stored)),
        packing_(std::move(packing)) {}

  /// From now on a missing value in one of the columns that `contents` uses is refused.
  void require_complete(const table& contents) {
    if (!packing_.marks_missing()) return;
    name_ = contents.path;
    required_ = contents.columns.used;
  }

  void read(index_t first, index_t count, void* to) override {
    stored_->read(first, count, to);
    packing_.unpack(to, count * shape().columns());
    if (required_.empty()) return;
    if (shape().type == dtype::float32)
      refuse_missing(static_cast<const float*>(to), first, count);
    else
      refuse_missing(static_cast<const double*>(to), first, count);
  }
  std::shared_ptr<void> in_place(bool may_map) override {
    return packing_.changes_values() ? nullptr : stored_->in_place(may_map);
  }
  void close() override { stored_->close(); }

 private:
  template <class T>
  void refuse_missing(const T* values, index_t first, index_t count) const {
    const index_t width = shape().columns();
    for (index_t row = 0; row < count; ++row)
      for (const index_t column : required_)
        if (std::isnan(values[row * width + column]))
          throw file_error(
              place_of({.code = errc::missing_value, .row = first + row, .column = column, .file = name_}),
              "the value is missing; " + option_name{"drop_missing"} + " leaves out such rows");
  }

  std::unique_ptr<row_reader> stored_;
  hdf5::packing packing_;
  std::string name_;
  std::vector<index_t> required_;
};

std::unique_ptr<unpacking_reader> open_values(const std::shared_ptr<input_stream>& file,
                                              const std::shared_ptr<spill_space>& space) {
  hdf5::dataset data(file);
  data.require_chunks_within(space->budget);
  hdf5::packing packing(data);
  return std::make_unique<unpacking_reader>(data.compressed_rows() > 0
                                                ? decode_once(data, space)
                                                : std::make_unique<dataset_reader>(std::move(data)),
                                            std::move(packing));
}

}  // namespace

opened_rows open_hdf5_table(const std::shared_ptr<input_stream>& file, const open_request& request,
                            table& result) {
  std::unique_ptr<unpacking_reader> owner = open_values(file, request.space);
  unpacking_reader& reader = *owner;
  opened_rows opened = as_flat_table(std::move(owner), request.options, result);
  if (!request.options.drop_missing) reader.require_complete(result);
  return opened;
}

nd_array read_hdf5(const std::filesystem::path& path) {
  return load_array(*open_values(std::make_shared<input_stream>(path), std::make_shared<spill_space>()));
}

box_reader open_hdf5_boxes(const std::shared_ptr<input_stream>& file, index_t memory) {
  const auto data = std::make_shared<hdf5::dataset>(file);
  data->require_chunks_within(memory);
  const hdf5::packing packing(*data);
  return {{packing.type(), data->shape().extents},
          [=](std::span<const index_t> first, std::span<const index_t> counts, void* to) {
            data->read(first, counts, to);
            packing.unpack(to, hdf5::product(counts));
          }};
}

std::vector<std::filesystem::path> files_with_elements(const std::filesystem::path& path) try {
  if (!std::filesystem::is_regular_file(file_of(path))) return {};  // a look would use up a pipe
  const auto file = std::make_shared<input_stream>(path);
  if (!holds_hdf5(*file)) return {};
  return hdf5::dataset(file).holders();
} catch (const std::runtime_error&) {
  return {};  // reading it will give the cause
}

}  // namespace tessera::io
