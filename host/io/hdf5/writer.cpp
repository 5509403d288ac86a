#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "host/io/columns.hpp"
#include "host/io/file_name.hpp"
#include "host/io/hdf5/hdf5.hpp"
#include "host/io/hdf5/library.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

using hdf5::checked;
using hdf5::handle;

/// Works on a copy of the earlier file, which therefore survives any failure.
handle open_copy(output_file& file) {
  std::error_code problem;
  const std::string name = file.path();
  const handle access = hdf5::access_without_locks();
  if (fs::file_size(file.destination(), problem) == 0 || problem)
    return handle(
        checked(name, H5Fcreate(file.temporary_path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
  fs::copy_file(file.destination(), file.temporary_path(), fs::copy_options::overwrite_existing, problem);
  if (problem) file.refuse(formatted("cannot write: {}", problem.message()));
  return handle(checked(name, H5Fopen(file.temporary_path().c_str(), H5F_ACC_RDWR, access)));
}

/// The library cannot close a file on a full disk, and then crashes when the process exits. So the space is
/// tried first.
void check_space(const output_file& file, index_t data_bytes) {
  constexpr index_t for_structure = 1 << 20;
  std::error_code absent;
  const std::uintmax_t earlier = fs::file_size(file.destination(), absent);
  const int descriptor = open(file.temporary_path().c_str(), O_RDWR | O_CLOEXEC);
  const int cause = posix_fallocate(
      descriptor, 0, (absent ? 0 : static_cast<index_t>(earlier)) + data_bytes + for_structure);
  close(descriptor);
  if (cause != 0) file.refuse(formatted("cannot write: {}", std::strerror(cause)));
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

class dataset_writer final : public row_writer {
 public:
  dataset_writer(output_file& file, array_shape shape) : name_(file.path()), shape_(std::move(shape)) {
    if (file.temporary_path().empty() || is_gzip_name(file.path()))
      file.refuse("HDF5 is written only to a plain file");
    const hdf5::quiet silence;
    const index_t bytes = shape_.rows() * shape_.row_bytes();
    file.hold_earlier();
    check_space(file, bytes);
    file_ = open_copy(file);
    std::string dataset = hdf5::dataset_of(name_);
    if (dataset.empty()) dataset = "/data";
    if (const handle earlier = open_within(file, file_, dataset); earlier >= 0) {
      if (H5Iget_type(earlier) != H5I_DATASET) file.refuse("this is a group, but a dataset is needed");
      checked(name_, H5Ldelete(file_, dataset.c_str(), H5P_DEFAULT));
    }

    const std::vector<hsize_t> extents(shape_.extents.begin(), shape_.extents.end());
    const handle space(
        checked(name_, H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr)));
    const handle linking(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(linking, 1);
    const handle creation(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_obj_track_times(creation, /*track_times=*/false);  // the same rows give the same bytes
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);        // for `offset`
    dataset_ = handle(
        checked(name_, H5Dcreate2(file_, dataset.c_str(), type_, space, linking, creation, H5P_DEFAULT)));
    file.reserve(offset(), bytes);
  }

  void write(matrix_view rows) override {
    if (rows.rows() * rows.columns() == 0) return;
    const hdf5::quiet silence;
    const index_t count = rows.rows();
    const hdf5::selection place(dataset_, shape_, {&written_, 1}, {&count, 1});
    checked(name_, H5Dwrite(dataset_, type_, place.in_memory, place.in_file, H5P_DEFAULT, rows.data()));
    written_ += count;
  }

  /// Where the elements lie in the file, if there are any.
  index_t offset() const {
    const hdf5::quiet silence;
    return shape_.rows() * shape_.columns() == 0
               ? 0
               : checked(name_, static_cast<hid_t>(H5Dget_offset(dataset_)));
  }

  void finish() override {
    const hdf5::quiet silence;
    checked(name_, H5Dclose(dataset_.release()));
    checked(name_, H5Fclose(file_.release()));
  }

 private:
  std::string name_;
  array_shape shape_;
  handle type_ = hdf5::native_type(shape_.type);
  handle file_;
  handle dataset_;
  index_t written_ = 0;
};

}  // namespace

std::unique_ptr<row_writer> create_hdf5(output_file& file, const array_shape& shape,
                                        const write_options& /*options*/) {
  return std::make_unique<dataset_writer>(file, shape);
}

index_t reserve_hdf5(output_file& file, const array_shape& shape) {
  dataset_writer writer(file, shape);
  const index_t offset = writer.offset();
  writer.finish();
  return offset;
}

}  // namespace tessera::io
