// Finds a dataset by its name, and tells its type and extents.
#include <algorithm>
#include <array>

#include "host/io/formats/hdf5/dataset.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io::hdf5 {
namespace {

/// NetCDF stores a dataset without values for each dimension that has no coordinates.
bool is_bare_dimension(hid_t dataset) {
  return text_attribute(dataset, "NAME").starts_with("This is a netCDF dimension but not");
}

/// The list includes what the library cannot open, so that opening it gives the cause.
std::vector<std::string> list_datasets(const input_stream& stream, hid_t file) {
  std::vector<std::string> names;
  const auto note = [](hid_t root, const char* name, const H5L_info_t* link, void* found) -> herr_t {
    if (link->type != H5L_TYPE_HARD || name[0] == '#') return 0;  // MATLAB keeps its own things in "#refs#"
    if (const handle object(H5Oopen(root, name, H5P_DEFAULT));
        object < 0 || (H5Iget_type(object) == H5I_DATASET && !is_bare_dimension(object)))
      static_cast<std::vector<std::string>*>(found)->push_back(formatted("/{}", name));
    return 0;
  };
  checked(stream.name(), H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names));
  return names;
}

[[noreturn]] void refuse_with_choices(const input_stream& stream, hid_t file, std::string_view cause) {
  std::vector<std::string> names = list_datasets(stream, file);
  if (names.empty()) stream.refuse("the file has no dataset");
  constexpr std::size_t most_shown = 8;
  const bool more = names.size() > most_shown;
  names.resize(std::min(names.size(), most_shown));
  std::ranges::transform(names, names.begin(), quote);
  stream.refuse(formatted("{}; the file has {}{}", cause, join_text(names, ", "), more ? " and more" : ""));
}

/// Whether a step of the path is known to be absent, as against unreadable.
bool is_absent(hid_t file, const std::filesystem::path& name) {
  for (std::filesystem::path start; const std::filesystem::path& step : name)
    if (start /= step; H5Lexists(file, start.c_str(), H5P_DEFAULT) == 0) return true;
  return false;
}

dtype type_of(const input_stream& stream, hid_t dataset) {
  using enum dtype;
  handle stored(checked(stream.name(), H5Dget_type(dataset)));
  if (H5Tget_class(stored) == H5T_ENUM) stored = handle(H5Tget_super(stored));  // as h5py stores booleans
  for (const dtype type :
       {float64, float32, float16, bfloat16, uint8, int8, uint16, int16, uint32, int32, uint64, int64}) {
    const handle own = native_type(type);
    if (H5Tget_class(stored) == H5Tget_class(own) && H5Tget_size(stored) == size_of(type) &&
        (H5Tget_class(own) == H5T_FLOAT ? H5Tget_ebias(stored) == H5Tget_ebias(own)
                                        : H5Tget_sign(stored) == H5Tget_sign(own)))
      return type;
  }
  stream.refuse("only datasets of integers, booleans and floats of up to 64 bits are read");
}

/// MATLAB stores these as integers: text, the references of an object, and the size of an empty matrix.
void refuse_matlab_stand_in(const input_stream& stream, hid_t dataset) {
  if (has_attribute(dataset, "MATLAB_empty")) stream.refuse("this MATLAB variable is empty");
  const std::string kind = text_attribute(dataset, "MATLAB_class");
  if (kind == "char" || has_attribute(dataset, "MATLAB_object_decode"))
    stream.refuse(formatted("this MATLAB variable is a {}, but must be a matrix of numbers", quote(kind)));
}

}  // namespace

handle open_dataset(const input_stream& stream) {
  if (!stream.is_seekable()) stream.refuse("HDF5 is read only from a plain file that is not empty");
  stream.lock();
  if (!has_hdf5_signature(stream))
    stream.refuse("this is not an HDF5 file; NetCDF is one only from version 4 on, and MATLAB's with -v7.3");
  const handle file = open_for_reading(stream.name(), stream.absolute_path());
  std::string name = dataset_of(stream.name());
  std::string place = stream.name();
  if (name.empty() || name == "/") {
    const std::vector<std::string> names = list_datasets(stream, file);
    if (names.size() != 1) refuse_with_choices(stream, file, "name a dataset, as in file.h5:/name");
    name = names.front();
    place = formatted("{}:{}", file_of(place).string(), on_one_line(name));
  }
  if (is_absent(file, name)) refuse_with_choices(stream, file, "there is no such dataset");
  handle object(checked(place, H5Oopen(file, name.c_str(), H5P_DEFAULT)));
  if (H5Iget_type(object) != H5I_DATASET)
    refuse_with_choices(stream, file, "this is a group, but a dataset is needed");
  if (is_bare_dimension(object))
    refuse_with_choices(stream, file, "this is a NetCDF dimension, which has no values");
  return object;
}

array_shape shape_of(const input_stream& stream, hid_t dataset) {
  refuse_matlab_stand_in(stream, dataset);
  const handle space(checked(stream.name(), H5Dget_space(dataset)));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) stream.refuse("the dataset has no shape");
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const hid_t axes = checked(stream.name(), H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  array_shape shape = {type_of(stream, dataset), {extents.begin(), extents.begin() + axes}};
  // Unpacking may widen the elements.
  if (!array_shape{dtype::float64, shape.extents}.bytes())
    stream.refuse(formatted("no file can hold {} values", describe_shape(shape.extents)));
  return shape;
}

}  // namespace tessera::io::hdf5
