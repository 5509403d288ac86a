#include "host/kmeans/model/checkpoint.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <tessera/error.hpp>
#include <tessera/options.hpp>

#include "host/runtime/atomic_file.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

/// The forms are fixed, since stored checkpoints hold a checksum of this text. A float is as printf's %a.
std::string stored_text(const option_info& option, const kmeans_options& options) {
  if (const auto* number = std::get_if<double kmeans_options::*>(&option.field))
    return formatted("{}0x{:a}", std::signbit(options.**number) ? "-" : "", std::abs(options.**number));
  return option.name == "init" ? std::to_string(static_cast<int>(options.init)) : option.text(options);
}

std::uint64_t fingerprint_of(kmeans_options options, int k, const center_matrix& given) {
  // Format 1 begins with these. Any other option counts only if it is set, so a new one breaks no checkpoint.
  constexpr std::string_view first[] = {"method",    "refine",   "passes", "standardize",
                                        "k",         "init",     "seed",   "max_iterations",
                                        "tolerance", "restarts", "metric"};
  options.k = k;
  std::string text;
  for (const std::string_view name : first) text += stored_text(*find_option(name), options) + ' ';
  text += std::to_string(given.checksum());
  for (const option_info& option : kmeans_option_table())
    if (option.changes_centers && !std::ranges::contains(first, option.name) &&
        option.text(options) != option.text({}))
      text += formatted(" {}={}", option.name, option.text(options));
  return checksum(text.data(), text.size());
}

/// A file without the signature is refused before the rest is read, since it may be huge.
std::vector<char> read_checkpoint(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::vector<char> content;
  for (char piece[1 << 12]; file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0;) {
    content.insert(content.end(), piece, piece + std::fread(piece, 1, sizeof piece, file.get()));
    if (std::ferror(file.get()) == 0 && !std::string_view(content).starts_with(checkpoint_signature))
      throw file_error(place_of({.file = path}), "this is not a tessera checkpoint");
  }
  if (!file || std::ferror(file.get()) != 0) throw file_error(place_of({.file = path}), std::strerror(errno));
  return content;
}

}  // namespace

checkpointer::checkpointer(dataset& data, const kmeans_options& options, int k, const center_matrix& given)
    : data_(data),
      options_(options.checkpoint),
      k_(k),
      options_fingerprint_(fingerprint_of(options, k, given)) {}

std::uint64_t checkpointer::data_fingerprint() {
  if (!data_fingerprint_) {
    const job_shape& shape = data_.shape();
    const std::string text =
        formatted("{} {} {} {}", to_string(shape.type), shape.rows, shape.columns, data_.fingerprint());
    data_fingerprint_ = checksum(text.data(), text.size());
  }
  return *data_fingerprint_;
}

fit_state checkpointer::restore() {
  if (options_.path.empty()) return {};
  // One rank saves without the others, so they all work out the fingerprint now.
  if (data_.work().ranks.size() > 1) data_fingerprint();
  if (!options_.resume) return {};

  // Rank 0 reads for all, since the ranks may not share a file system.
  std::vector<char> content;
  if (data_.work().ranks.rank() == 0 && std::filesystem::exists(options_.path))
    content = read_checkpoint(options_.path);
  content = data_.work().ranks.gather(content);
  if (content.empty()) return {};
  return decode_checkpoint({content.data(), content.size()}, options_.path,
                           {data_fingerprint(), options_fingerprint_}, k_, data_.shape().columns);
}

bool checkpointer::due() const {
  return !options_.path.empty() && data_.work().ranks.rank() == 0 &&
         std::chrono::duration<double>(std::chrono::steady_clock::now() - last_).count() >=
             options_.interval_seconds;
}

void checkpointer::save(const fit_state& state) {
  if (options_.path.empty() || data_.work().ranks.rank() != 0) return;
  write_durably(options_.path, encode_checkpoint({data_fingerprint(), options_fingerprint_}, state));
  last_ = std::chrono::steady_clock::now();
}

void checkpointer::discard() const {
  if (!options_.path.empty() && data_.work().ranks.rank() == 0) std::filesystem::remove(options_.path);
}

}  // namespace tessera
