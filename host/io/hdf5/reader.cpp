#include <algorithm>
#include <array>

#include "host/io/columns.hpp"
#include "host/io/file_name.hpp"
#include "host/io/hdf5/hdf5.hpp"
#include "host/io/hdf5/library.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

using hdf5::checked;
using hdf5::handle;

std::vector<std::string> list_datasets(hid_t file) {
  std::vector<std::string> names;
  const auto note = [](hid_t root, const char* name, const H5L_info_t* link, void* found) -> herr_t {
    if (link->type == H5L_TYPE_HARD && H5Iget_type(handle(H5Oopen(root, name, H5P_DEFAULT))) == H5I_DATASET)
      static_cast<std::vector<std::string>*>(found)->push_back(formatted("/{}", name));
    return 0;
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names);
  return names;
}

handle open_dataset(const input_stream& stream) {
  if (!stream.is_seekable()) stream.refuse("HDF5 is read only from a plain file that is not empty");
  stream.lock();
  const handle access = hdf5::access_without_locks();
  const handle file(checked(stream.name(), H5Fopen(file_of(stream.name()).c_str(), H5F_ACC_RDONLY, access)));
  const std::string name = hdf5::dataset_of(stream.name());
  if (handle named(H5Dopen2(file, name.c_str(), H5P_DEFAULT)); named >= 0) return named;

  std::vector<std::string> names = list_datasets(file);
  if (name.empty() && names.size() == 1)
    return handle(checked(stream.name(), H5Dopen2(file, names.front().c_str(), H5P_DEFAULT)));
  if (names.empty()) stream.refuse("the file has no dataset that can be read");
  constexpr std::size_t most_shown = 8;
  const bool more = names.size() > most_shown;
  names.resize(std::min(names.size(), most_shown));
  std::ranges::transform(names, names.begin(), quote);
  stream.refuse(formatted("{}; the file has {}{}",
                          name.empty() ? "name a dataset, as in file.h5:/name" : "there is no such dataset",
                          join_text(names, ", "), more ? " and more" : ""));
}

dtype type_of(const input_stream& stream, hid_t dataset) {
  using enum dtype;
  handle stored(checked(stream.name(), H5Dget_type(dataset)));
  if (H5Tget_class(stored) == H5T_ENUM) stored = handle(H5Tget_super(stored));  // as h5py stores booleans
  for (const dtype type :
       {float64, float32, float16, bfloat16, uint8, int8, uint16, int16, uint32, int32, uint64, int64}) {
    const handle own = hdf5::native_type(type);
    if (H5Tget_class(stored) == H5Tget_class(own) && H5Tget_size(stored) == size_of(type) &&
        (H5Tget_class(own) == H5T_FLOAT ? H5Tget_ebias(stored) == H5Tget_ebias(own)
                                        : H5Tget_sign(stored) == H5Tget_sign(own)))
      return type;
  }
  stream.refuse("only datasets of integers, booleans and floats of up to 64 bits are read");
}

array_shape shape_of(const input_stream& stream, hid_t dataset) {
  const handle space(checked(stream.name(), H5Dget_space(dataset)));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) stream.refuse("the dataset has no shape");
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const hid_t axes = checked(stream.name(), H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  array_shape shape = {type_of(stream, dataset), {extents.begin(), extents.begin() + axes}};
  if (!bytes_of(shape)) stream.refuse(formatted("no file can hold {} values", describe_shape(shape.extents)));
  return shape;
}

/// Another than the named one, if the dataset's path goes through an external link.
std::filesystem::path file_holding(const input_stream& stream, hid_t dataset) {
  std::string name(checked(stream.name(), H5Fget_name(dataset, nullptr, 0)), ' ');
  H5Fget_name(dataset, name.data(), name.size() + 1);
  return name;
}

class dataset_reader final : public row_reader {
 public:
  dataset_reader(std::shared_ptr<input_stream> file, handle dataset)
      : row_reader(shape_of(*file, dataset)), file_(std::move(file)), dataset_(std::move(dataset)) {
    const std::filesystem::path holder = file_holding(*file_, dataset_);
    holder_ = holder == file_of(file_->name()) ? file_ : std::make_shared<input_stream>(holder);
    holder_->lock();
  }

  void read(index_t first, index_t count, void* to) override {
    if (count * shape().columns() > 0) read_box({&first, 1}, {&count, 1}, to);
  }

  void read_box(std::span<const index_t> first, std::span<const index_t> counts, void* to) const {
    const hdf5::quiet silence;
    const hdf5::selection box(dataset_, shape(), first, counts);
    const handle type = hdf5::native_type(shape().type);
    checked(file_->name(), H5Dread(dataset_, type, box.in_memory, box.in_file, H5P_DEFAULT, to));
    holder_->check_unchanged();  // the library would not notice, and reads zeros where a file has shrunk
  }

  /// The rows of a chunk if the chunks are compressed, and otherwise 0.
  index_t compressed_rows() const {
    const handle creation(checked(file_->name(), H5Dget_create_plist(dataset_)));
    hsize_t rows = 0;
    if (H5Pget_nfilters(creation) > 0) H5Pget_chunk(creation, 1, &rows);
    return static_cast<index_t>(rows);
  }

 private:
  std::shared_ptr<input_stream> file_;
  handle dataset_;
  std::shared_ptr<input_stream> holder_;
};

/// Takes whole chunks where memory allows, since a part of one costs as much to decode.
std::unique_ptr<row_reader> decode_once(dataset_reader& reader, const std::shared_ptr<spill_space>& space) {
  const array_shape& shape = reader.shape();
  const index_t piece = rows_per_piece(shape.row_bytes());
  const index_t chunk = reader.compressed_rows();
  const index_t step = std::min((piece + chunk - 1) / chunk * chunk, 32 * piece);
  const auto store = std::make_shared<spill_store>(space);
  for (index_t first = 0; first < shape.rows(); first += step) {
    const index_t count = std::min(step, shape.rows() - first);
    reader.read(first, count, store->room(count * shape.row_bytes()));
    store->commit(count * shape.row_bytes());
  }
  return read_store(store, shape);
}

}  // namespace

std::unique_ptr<row_reader> open_hdf5(const std::shared_ptr<input_stream>& file,
                                      const std::shared_ptr<spill_space>& space) {
  const hdf5::quiet silence;
  auto reader = std::make_unique<dataset_reader>(file, open_dataset(*file));
  if (reader->compressed_rows() > 0) return decode_once(*reader, space);
  return reader;
}

std::filesystem::path file_with_elements(const std::filesystem::path& path) try {
  if (!std::filesystem::is_regular_file(file_of(path))) return file_of(path);  // a look would use up a pipe
  input_stream stream(path);
  if (!is_hdf5(stream.head(8))) return file_of(path);
  const hdf5::quiet silence;
  return file_holding(stream, open_dataset(stream));
} catch (const std::runtime_error&) {
  return file_of(path);  // reading it will give the cause
}

box_reader open_hdf5_boxes(const std::shared_ptr<input_stream>& file) {
  const hdf5::quiet silence;
  const auto reader = std::make_shared<dataset_reader>(file, open_dataset(*file));
  return {reader->shape(), std::bind_front(&dataset_reader::read_box, reader)};
}

}  // namespace tessera::io
