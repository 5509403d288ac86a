#include "host/kmeans/model/checkpoint.hpp"

#include <cerrno>
#include <cstring>

#include <tessera/error.hpp>

#include "host/runtime/atomic_file.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

/// As printf's %a writes it, since stored checkpoints hold a checksum of this text.
std::string hexadecimal(double value) {
  return formatted("{}0x{:a}", std::signbit(value) ? "-" : "", std::abs(value));
}

std::uint64_t fingerprint_of(const kmeans_options& options, int k, const std::vector<double>& given) {
  const std::string text =
      formatted("{} {} {} {} {} {} {} {} {} {} {} {}", to_string(options.method), options.refine,
                hexadecimal(options.passes), options.standardize, k, static_cast<int>(options.init),
                options.seed, options.max_iterations, hexadecimal(options.tolerance), options.restarts,
                to_string(options.metric), checksum(given.data(), given.size() * sizeof(double)));
  return checksum(text.data(), text.size());
}

/// A file without the signature is refused before the rest is read, since it may be huge.
std::vector<char> read_checkpoint(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::vector<char> content;
  for (char piece[1 << 12]; file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0;) {
    content.insert(content.end(), piece, piece + std::fread(piece, 1, sizeof piece, file.get()));
    if (std::ferror(file.get()) == 0 && !std::string_view(content).starts_with(checkpoint_signature))
      throw file_error(tessera::place_of({.file = path}), "this is not a tessera checkpoint");
  }
  if (!file || std::ferror(file.get()) != 0)
    throw file_error(tessera::place_of({.file = path}), std::strerror(errno));
  return content;
}

}  // namespace

checkpointer::checkpointer(dataset& data, const kmeans_options& options, int k,
                           const std::vector<double>& given)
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

  saved_fit saved = decode_checkpoint({content.data(), content.size()}, options_.path);
  if (saved.owner.data != data_fingerprint())
    throw input_error(formatted("{}: the checkpoint belongs to other data", options_.path));
  if (saved.owner.options != options_fingerprint_)
    throw input_error(formatted("{}: the checkpoint belongs to a run with other options", options_.path));

  for (const start_state* start : {&saved.state.current, &saved.state.best})
    if (!start->centers.empty() &&
        std::ssize(start->centers) != index_t{k_} * kernels::pitch_of(data_.shape().columns))
      refuse_damaged_checkpoint(options_.path);
  return std::move(saved.state);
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
