// The library writes only the structure of a file. The elements lie in one stretch, which is written
// directly.
#include "host/io/file_name.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/formats/hdf5/library.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

using hdf5::checked;
using hdf5::handle;

/// The writer works on a copy of the earlier file, which therefore survives any failure.
void copy_earlier(output_file& file) {
  if (file.temporary_path().empty() || is_gzip_name(file.path()))
    file.refuse("HDF5 is written only to a plain file");
  file.hold_earlier();
  std::error_code problem;
  if (fs::file_size(file.destination(), problem) == 0 || problem) return;
  fs::copy_file(file.destination(), file.temporary_path(), fs::copy_options::overwrite_existing, problem);
  if (problem) file.refuse(formatted("cannot write: {}", problem.message()));
}

/// Only the named file has been copied, so writing through an external link would change another in place.
handle open_within(const output_file& file, hid_t copy, const std::string& path) {
  std::string linked;
  const handle access(H5Pcreate(H5P_LINK_ACCESS));
  const auto stop = [](const char*, const char*, const char* other, const char*, unsigned*, hid_t,
                       void* found) {
    *static_cast<std::string*>(found) = other;
    return herr_t{-1};
  };
  H5Pset_elink_cb(access, stop, &linked);
  handle object(H5Oopen(copy, path.c_str(), access));
  if (!linked.empty())
    file.refuse(formatted("this path is a link into {}; name that file as the output", quote(linked)));
  return object;
}

void remove_earlier(const output_file& file, hid_t copy, const std::string& path) {
  const handle earlier = open_within(file, copy, path);
  if (earlier < 0) return;
  if (H5Iget_type(earlier) != H5I_DATASET) file.refuse("this is a group, but a dataset is needed");
  checked(file.path(), H5Ldelete(copy, path.c_str(), H5P_DEFAULT));
}

/// Returns the offset of its elements.
index_t add_dataset(const output_file& file, hid_t copy, const std::string& path, const array_shape& shape) {
  const std::vector<hsize_t> extents(shape.extents.begin(), shape.extents.end());
  const handle space(
      checked(file.path(), H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr)));
  const handle type = hdf5::native_type(shape.type);
  const handle linking(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(linking, 1);
  const handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation, /*track_times=*/false);  // the same rows give the same bytes
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);        // so that there is an offset
  const handle dataset(
      checked(file.path(), H5Dcreate2(copy, path.c_str(), type, space, linking, creation, H5P_DEFAULT)));
  if (product_of(extents) == 0) return 0;
  return checked(file.path(), static_cast<hid_t>(H5Dget_offset(dataset)));
}

}  // namespace

array_writer create_hdf5(output_file& file, const array_shape& shape, const write_options& /*options*/) {
  copy_earlier(file);
  std::string path = hdf5::dataset_of(file.path());
  if (path.empty()) path = "/data";
  index_t offset = 0;
  hdf5::edit_structure(file, [&](hid_t copy) {
    remove_earlier(file, copy, path);
    offset = add_dataset(file, copy, path, shape);
  });
  file.reserve(offset, shape.rows() * shape.row_bytes());
  const auto write = [&file, next = offset](const void* elements, index_t bytes) mutable {
    file.write_at(next, {static_cast<const char*>(elements), static_cast<std::size_t>(bytes)});
    next += bytes;
  };
  return {.write = write, .offset = offset};
}

}  // namespace tessera::io
