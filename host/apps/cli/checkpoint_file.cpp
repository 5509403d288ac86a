#include "host/apps/cli/checkpoint_file.hpp"

#include <fstream>

#include "host/apps/cli/outputs.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {

namespace fs = std::filesystem;

checkpoint_file::checkpoint_file(const checkpoint_options& options) : path_(options.path) {
  if (!fs::exists(path_)) {
    if (options.resume) notice_ = formatted("{} does not exist, so the run begins anew", options.path);
    return;
  }
  if (options.resume) return;

  int number = 0;
  do copy_ = formatted("{}.earlier-{}", options.path, ++number);
  while (fs::exists(copy_));
  std::string bytes(fs::file_size(path_), '\0');
  if (!std::ifstream(path_, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw file_error(place_of({.file = path_}), "cannot read");
  outputs copy({}, {});
  copy.write(copy_, bytes);
  copy.commit();
  foreign_time_ = fs::last_write_time(path_);
  notice_ = formatted("without --resume the run begins anew; if it replaces {}, the old one is kept as {}",
                      options.path, copy_.filename().string());
}

checkpoint_file::~checkpoint_file() {
  std::error_code ignored;
  if (is_foreign()) fs::remove(copy_, ignored);
}

bool checkpoint_file::is_foreign() const {
  std::error_code absent;
  return foreign_time_ == fs::last_write_time(path_, absent);
}

std::string checkpoint_file::outcome() const {
  if (path_.empty()) return "rank 0 keeps the checkpoint, if the run has come to one";
  if (is_foreign() || !fs::exists(path_)) return "the run had no checkpoint yet";
  return formatted("--resume goes on from {}", path_.string());
}

void checkpoint_file::remove() const {
  if (!is_foreign()) fs::remove(path_);
}

}  // namespace tessera::cli
