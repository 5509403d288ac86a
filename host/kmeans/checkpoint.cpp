#include "host/kmeans/checkpoint.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include <fmt/core.h>
#include <tessera/error.hpp>

#include "host/io/input_file.hpp"
#include "host/io/output_file.hpp"
#include "host/runtime/checksum.hpp"

namespace tessera {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view magic = "TESSCKPT";
constexpr std::uint64_t format_version = 1;

// The file is the magic, this header, the centers of `current` and of `best`, and a checksum of all that.
struct header {
  struct start {
    std::int64_t has_centers;
    std::int64_t iterations;
    std::int64_t converged;
    double error;
  };

  std::uint64_t version;
  std::uint64_t data_fingerprint;
  std::uint64_t options_fingerprint;
  std::int64_t restart;
  start current;
  start best;
};

header::start describe(const start_state& state) {
  return {state.centers.empty() ? 0 : 1, state.iterations, state.converged ? 1 : 0, state.error};
}

template <class T>
void append(std::string& bytes, const T* values, std::size_t count) {
  if (count > 0) bytes.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

std::uint64_t fingerprint_of(const kmeans_options& options, int k, const std::vector<double>& given) {
  const std::string text =
      fmt::format("{} {} {:a} {} {} {} {} {} {:a} {} {} {}", to_string(options.method), options.refine,
                  options.passes, options.standardize, k, static_cast<int>(options.init), options.seed,
                  options.max_iterations, options.tolerance, options.restarts, to_string(options.metric),
                  checksum(given.data(), given.size() * sizeof(double)));
  return checksum(text.data(), text.size());
}

/// So that a crash of the machine cannot leave the new name on a file whose bytes never reached the disk.
void flush_to_disk(const io::output_file& file) {
  const int descriptor = open(file.temporary_path().c_str(), O_RDONLY | O_CLOEXEC);
  const bool failed = descriptor >= 0 && fdatasync(descriptor) != 0;
  const int cause = errno;
  close(descriptor);
  if (failed) file.refuse(fmt::format("cannot write: {}", std::strerror(cause)));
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
        fmt::format("{} {} {} {}", to_string(shape.type), shape.rows, shape.columns, data_.fingerprint());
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
    const io::input_file file(options_.path);
    if (!file.bytes().starts_with(magic)) file.refuse("this is not a tessera checkpoint");
    content.assign(file.bytes().begin(), file.bytes().end());
  }
  content = data_.work().ranks.gather(content);
  if (content.empty()) return {};

  const auto damaged = [&] {
    return file_error(fmt::format("{}: the checkpoint is cut short or corrupt", options_.path));
  };
  std::span<const char> rest = std::span(content).subspan(magic.size());
  const auto take = [&](void* out, std::size_t size) {
    if (size > rest.size()) throw damaged();
    std::copy_n(rest.begin(), size, static_cast<char*>(out));
    rest = rest.subspan(size);
  };
  header head{};
  take(&head, sizeof head);
  if (head.version != format_version)
    throw file_error(fmt::format("{}: the checkpoint has format {}, but this tessera reads format {}",
                                 options_.path, head.version, format_version));
  const std::uint64_t sum = checksum(content.data(), content.size() - sizeof sum);
  if (std::memcmp(&sum, &content[content.size() - sizeof sum], sizeof sum) != 0) throw damaged();
  if (head.data_fingerprint != data_fingerprint())
    throw input_error(fmt::format("{}: the checkpoint belongs to other data", options_.path));
  if (head.options_fingerprint != options_fingerprint_)
    throw input_error(fmt::format("{}: the checkpoint belongs to a run with other options", options_.path));

  const auto read_start = [&](const header::start& saved) {
    start_state state{
        std::vector<double>(saved.has_centers != 0 ? index_t{k_} * kernels::pitch_of(data_.shape().columns)
                                                   : 0),
        static_cast<int>(saved.iterations), saved.converged != 0, saved.error};
    take(state.centers.data(), state.centers.size() * sizeof(double));
    return state;
  };
  return {static_cast<int>(head.restart), read_start(head.current), read_start(head.best)};
}

bool checkpointer::due() const {
  return !options_.path.empty() && data_.work().ranks.rank() == 0 &&
         std::chrono::duration<double>(std::chrono::steady_clock::now() - last_).count() >=
             options_.interval_seconds;
}

void checkpointer::save(const fit_state& state) {
  if (options_.path.empty() || data_.work().ranks.rank() != 0) return;
  const header head{format_version, data_fingerprint(),      options_fingerprint_,
                    state.restart,  describe(state.current), describe(state.best)};
  std::string bytes(magic);
  append(bytes, &head, 1);
  for (const start_state* start : {&state.current, &state.best})
    append(bytes, start->centers.data(), start->centers.size());
  const std::uint64_t sum = checksum(bytes.data(), bytes.size());
  append(bytes, &sum, 1);

  io::output_file file(options_.path);
  file.write(bytes);
  file.finish();
  flush_to_disk(file);
  file.commit();
  last_ = std::chrono::steady_clock::now();
}

}  // namespace tessera
