// Finds and checks the other files in which a dataset keeps its elements.
#include <array>
#include <climits>
#include <cstdlib>
#include <ranges>

#include <tessera/error.hpp>

#include "host/io/formats/hdf5/dataset.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io::hdf5 {
namespace {

namespace fs = std::filesystem;

/// The result is empty for a pattern with "%b", which stands for as many sources as there are.
std::optional<std::string> literal_name(std::string name) {
  for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1))
    if (name.erase(at, 1)[at] != '%') return {};
  return name;
}

/// Where the library looks for a source's file, in its order: see H5Pset_virtual.
std::vector<fs::path> places_for(fs::path name, const fs::path& holder) {
  if (name == ".") return {holder};
  std::vector<fs::path> places;
  if (name.is_absolute()) places.push_back(std::exchange(name, name.filename()));
  constexpr std::string_view origin = "${ORIGIN}";
  const char* const prefixes = std::getenv("HDF5_VDS_PREFIX");
  for (const auto part : std::views::split(std::string_view(prefixes != nullptr ? prefixes : ""), ':')) {
    std::string prefix(part.begin(), part.end());
    if (prefix.starts_with(origin)) prefix.replace(0, origin.size(), holder.parent_path().native() + '/');
    places.push_back(prefix / name);
  }
  std::error_code absent;
  places.insert(places.end(), {holder.parent_path() / name, name,
                               fs::weakly_canonical(holder, absent).parent_path() / name});
  return places;
}

handle open_source(const input_stream& stream, const std::string& part, const fs::path& holder,
                   const std::string& file_name, const std::string& name) {
  std::error_code absent;
  for (const fs::path& path : places_for(file_name, holder)) {
    if (!fs::exists(path, absent)) continue;
    input_stream(path).lock();
    // The file is opened as the library will open it, so there is no second try without a lock.
    const handle file(checked(stream.name(), H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access()), part));
    return handle(checked(stream.name(), H5Dopen2(file, name.c_str(), H5P_DEFAULT), part));
  }
  stream.refuse(part + " is missing");
}

/// Whether `source` has all that mapping `i` takes from it. The library would read on past its end.
bool covers_mapping(hid_t source, hid_t creation, std::size_t i) {
  const handle actual(H5Dget_space(source));
  const hssize_t needed = H5Sget_select_npoints(handle(H5Pget_virtual_vspace(creation, i)));
  if (needed <= 0) return true;  // an unlimited mapping grows with its source
  const handle taken(H5Pget_virtual_srcspace(creation, i));
  if (H5Sget_select_type(taken) == H5S_SEL_ALL) return H5Sget_simple_extent_npoints(actual) >= needed;
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  H5Sget_select_bounds(taken, first.data(), last.data());
  const int axes = H5Sget_simple_extent_dims(actual, extents.data(), nullptr);
  return axes == H5Sget_simple_extent_ndims(taken) &&
         std::equal(last.begin(), last.begin() + axes, extents.begin(), std::less());
}

/// External storage is raw bytes in other files. The library gives zeros for what lies past their ends.
void check_raw_files(const input_stream& stream, hid_t dataset, hid_t creation) {
  const int count = H5Pget_external_count(creation);
  if (count <= 0) return;
  const handle access(H5Dget_access_plist(dataset));
  const fs::path prefix = fetch_text(H5Pget_efile_prefix, hid_t{access});
  hsize_t left =
      H5Sget_simple_extent_npoints(handle(H5Dget_space(dataset))) * H5Tget_size(handle(H5Dget_type(dataset)));
  for (int i = 0; i < count && left > 0; ++i) {
    std::array<char, PATH_MAX> name{};
    off_t offset = 0;
    hsize_t size = 0;
    checked(stream.name(), H5Pget_external(creation, i, name.size() - 1, name.data(), &offset, &size));
    size = std::min(size, left);
    left -= size;
    std::error_code absent;
    if (fs::file_size(prefix / name.data(), absent) < offset + size || absent)
      stream.refuse(formatted("its raw data file {} is missing, or shorter than {} bytes",
                              on_one_line(name.data()), offset + size));
  }
}

/// The sources of a source count for all of its `region`.
void add_sources(const input_stream& stream, hid_t dataset, const std::shared_ptr<const handle>& region,
                 int depth, std::vector<virtual_source>& found) {
  const handle creation(checked(stream.name(), H5Dget_create_plist(dataset)));
  check_raw_files(stream, dataset, creation);
  if (H5Pget_layout(creation) != H5D_VIRTUAL) return;
  if (depth > 8) stream.refuse("the virtual dataset is a source of itself, or is nested too deeply");
  std::size_t count = 0;
  checked(stream.name(), H5Pget_virtual_count(creation, &count));
  for (std::size_t i = 0; i < count; ++i) {
    const auto file_name = literal_name(fetch_text(H5Pget_virtual_filename, hid_t{creation}, i));
    const auto name = literal_name(fetch_text(H5Pget_virtual_dsetname, hid_t{creation}, i));
    if (!file_name || !name) continue;
    const std::string part = on_one_line(formatted("the virtual dataset's source {}:{}", *file_name, *name));
    const handle source = open_source(stream, part, file_holding(dataset), *file_name, *name);
    if (!covers_mapping(source, creation, i))
      stream.refuse(part + " is smaller than the part that is taken from it");
    const auto served =
        region ? region
               : std::make_shared<handle>(checked(stream.name(), H5Pget_virtual_vspace(creation, i)));
    const fs::path file = file_holding(source);
    const std::vector<hsize_t> chunk = chunk_of(source);
    found.push_back({file, file_stamp(file), served, chunk.empty() ? 0 : product_of(chunk), depth > 0});
    add_sources(stream, source, served, depth + 1, found);
  }
}

}  // namespace

std::vector<virtual_source> find_virtual_sources(const input_stream& file, hid_t dataset) {
  std::vector<virtual_source> found;
  add_sources(file, dataset, nullptr, 0, found);
  return found;
}

}  // namespace tessera::io::hdf5
