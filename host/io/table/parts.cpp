#include "host/io/table/parts.hpp"

#include <algorithm>

#include <tessera/error.hpp>

#include "host/io/file_name.hpp"
#include "host/io/messages.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {

namespace fs = std::filesystem;

namespace {

/// Sorts in natural order: each number has its length before it, and no leading zeros.
std::string natural_key(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  std::string key;
  while (!name.empty()) {
    std::string_view number = name.substr(0, name.find_first_not_of(digits));
    if (number.empty()) {
      key += name.front();
      name.remove_prefix(1);
      continue;
    }
    name.remove_prefix(number.size());
    while (number.starts_with('0')) number.remove_prefix(1);
    key.append({digits.front(), static_cast<char>(number.size())}).append(number);
  }
  return key;
}

std::vector<fs::path> parts_in(const fs::path& folder, part_order order) {
  std::error_code problem;

  std::vector<fs::path> parts;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem))
    if (is_part_name(entry.path().filename())) parts.push_back(entry);
  if (problem) throw file_error(in_file(folder), problem.message());
  // A task that had no rows leaves an empty part.
  std::erase_if(parts, [&](const fs::path& part) { return fs::file_size(part, problem) == 0; });
  if (parts.empty()) throw file_error(in_file(folder), "the folder holds no file of rows");
  std::ranges::sort(parts);
  if (order == part_order::natural)
    std::ranges::stable_sort(parts, {}, [](const fs::path& part) { return natural_key(part.native()); });
  return parts;
}

index_t size_to_partition(const fs::path& file) {
  std::error_code problem;
  const std::uintmax_t size = fs::file_size(file_of(file), problem);
  if (problem)
    throw file_error(in_file(file), fs::exists(file_of(file))
                                        ? "several processes can share only a regular file"
                                        : problem.message());
  return std::max<index_t>(static_cast<index_t>(size), 1);
}

}  // namespace

bool is_part_name(const std::string& name) {
  return !name.starts_with('_') && !name.starts_with('.') && !name.ends_with(".crc");
}

std::vector<fs::path> list_parts(const std::vector<fs::path>& paths, part_order order) {
  if (paths.empty()) throw input_error("no file was given");
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& path : paths)
    if (fs::is_directory(path, absent) && format_of_folder(path) == nullptr)
      files.append_range(parts_in(path, order));
    else
      files.push_back(path);
  return files;
}

std::optional<std::string> note_on_order(const std::vector<fs::path>& files) {
  const auto late = std::ranges::adjacent_find(files, [](const fs::path& a, const fs::path& b) {
    return a.native() < b.native() && natural_key(a.native()) > natural_key(b.native());
  });
  if (late == files.end()) return {};
  return formatted(
      "the files are joined as they were given, {} before {}; name their folder for numeric order",
      late[0].filename().string(), late[1].filename().string());
}

std::vector<file_fraction> partition_files(const std::vector<fs::path>& files,
                                           const process_share& processes) {
  if (processes.rank < 0 || processes.rank >= processes.size)
    throw input_error(formatted("there is no rank {} of {} processes", processes.rank, processes.size));
  std::vector<file_fraction> fractions(files.size());
  if (processes.size == 1) return fractions;
  if (!processes.gather) throw input_error("several processes need a function that gathers");

  index_t total = 0;
  for (std::size_t i = 0; i < files.size(); ++i) total += fractions[i].whole = size_to_partition(files[i]);
  const index_range own = file_fraction{processes.rank, processes.rank + 1, processes.size}.of(total);
  for (index_t before = 0; file_fraction& fraction : fractions) {
    fraction.begin = std::clamp<index_t>(own.first - before, 0, fraction.whole);
    fraction.end = std::clamp<index_t>(own.end() - before, 0, fraction.whole);
    before += fraction.whole;
  }
  return fractions;
}

}  // namespace tessera::io
