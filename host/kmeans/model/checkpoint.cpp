#include "host/kmeans/model/checkpoint.hpp"

#include <tessera/error.hpp>

#include "host/io/input_file.hpp"
#include "host/io/output_file.hpp"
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
  if (data_.work().ranks.rank() == 0 && std::filesystem::exists(options_.path)) {
    const auto stream = std::make_shared<io::input_stream>(options_.path);
    if (stream->head(checkpoint_signature.size()) != checkpoint_signature)
      stream->refuse("this is not a tessera checkpoint");
    const io::input_file file(stream);
    content.assign(file.bytes().begin(), file.bytes().end());
  }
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
  const std::string bytes = encode_checkpoint({data_fingerprint(), options_fingerprint_}, state);
  io::output_file file(options_.path);
  file.write(bytes);
  file.finish();
  // Or a crash of the machine could leave the new name on a file whose bytes never reached the disk.
  io::flush_to_disk(file.temporary_path());
  file.commit();
  last_ = std::chrono::steady_clock::now();
}

void checkpointer::discard() const {
  if (!options_.path.empty() && data_.work().ranks.rank() == 0) std::filesystem::remove(options_.path);
}

}  // namespace tessera
