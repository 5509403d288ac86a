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

inline bool is_gzip_name(const std::filesystem::path& path) { return lower_case(path.extension()) == ".gz"; }

/// The part of a path that tells its format: "data/X.CSV.gz" gives "x.csv".
inline std::string plain_name(const std::filesystem::path& path) {
  return lower_case(is_gzip_name(path) ? path.stem() : path.filename());
}

}  // namespace tessera::io
