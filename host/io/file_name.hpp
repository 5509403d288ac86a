#pragma once
#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string>

namespace tessera::io {

inline std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

/// "data.h5:/group/name" without its dataset. A file of another ending, as in "data.nc:/name", must exist to
/// be told from a name that has a colon. Any other path is returned as it is.
inline std::filesystem::path file_of(const std::filesystem::path& path) {
  const std::string name = lower_case(path);
  for (const std::string_view ending : {".h5:", ".hdf5:"})
    if (const std::size_t at = name.rfind(ending); at != std::string::npos)
      return path.native().substr(0, at + ending.size() - 1);
  std::error_code absent;
  for (std::size_t at = name.find(':'); at != std::string::npos; at = name.find(':', at + 1)) {
    const std::filesystem::path file = path.native().substr(0, at);
    const std::filesystem::path literal = path.native().substr(0, name.find('/', at));
    if ((name[at + 1] == '/' || file.has_extension()) && is_regular_file(file, absent) &&
        !exists(literal, absent))
      return file;
  }
  return path;
}

inline bool is_gzip_name(const std::filesystem::path& path) {
  const std::string ending = lower_case(path.extension());
  return ending == ".gz" || ending == ".gzip";
}

/// The part of a path that tells its format: "data/X.CSV.gz" gives "x.csv".
inline std::string plain_name(const std::filesystem::path& path) {
  return lower_case(is_gzip_name(path) ? path.stem() : file_of(path).filename());
}

inline bool is_hdf5_name(const std::filesystem::path& path) {
  const std::string name = plain_name(path);
  return name.ends_with(".h5") || name.ends_with(".hdf5") || file_of(path) != path;
}

}  // namespace tessera::io
