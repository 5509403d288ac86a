#include "host/kmeans/model/checkpoint_format.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <tessera/error.hpp>

#include "host/runtime/checksum.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::uint64_t format_version = 1;

// The file is the signature, this header, the centers of `current` and of `best`, and a checksum of all that.
struct header {
  struct start {
    std::int64_t has_centers;
    std::int64_t iterations;
    std::int64_t converged;
    double error;
  };

  std::uint64_t version;
  fit_fingerprints owner;
  std::int64_t restart;
  start current;
  start best;
};

header::start describe(const start_state& state) {
  return {state.centers.empty() ? 0 : 1, state.iterations, state.converged ? 1 : 0, state.error};
}

bool is_count(std::int64_t value) { return value >= 0 && std::in_range<int>(value); }

bool is_possible(const header::start& saved) {
  return (saved.has_centers == 0 || saved.has_centers == 1) && is_count(saved.iterations) &&
         !std::isnan(saved.error);
}

/// There is a best start as soon as one has ended.
bool is_possible(const header& head) {
  return is_count(head.restart) && is_possible(head.current) && is_possible(head.best) &&
         (head.best.has_centers == 1 ? head.restart > 0 : head.restart == 0 && head.best.error == HUGE_VAL);
}

template <class T>
void append(std::string& bytes, const T* values, std::size_t count) {
  if (count > 0) bytes.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

}  // namespace

void refuse_damaged_checkpoint(std::string_view name) {
  throw file_error(formatted("{}: the checkpoint is cut short or corrupt", name));
}

std::string encode_checkpoint(fit_fingerprints owner, const fit_state& state) {
  const header head{format_version, owner, state.restart, describe(state.current), describe(state.best)};
  std::string bytes(checkpoint_signature);
  append(bytes, &head, 1);
  for (const start_state* start : {&state.current, &state.best})
    append(bytes, start->centers.data(), start->centers.size());
  const std::uint64_t sum = checksum(bytes.data(), bytes.size());
  append(bytes, &sum, 1);
  return bytes;
}

saved_fit decode_checkpoint(std::string_view bytes, std::string_view name) {
  const auto expect = [&](bool holds) {
    if (!holds) refuse_damaged_checkpoint(name);
  };
  expect(bytes.starts_with(checkpoint_signature));
  std::string_view rest = bytes.substr(checkpoint_signature.size());
  const auto take = [&](void* out, std::size_t size) {
    expect(size <= rest.size());
    rest.remove_prefix(rest.copy(static_cast<char*>(out), size));
  };

  header head{};
  take(&head, sizeof head);
  if (head.version != format_version)
    throw file_error(formatted("{}: the checkpoint has format {}, but this tessera reads format {}", name,
                               head.version, format_version));
  std::uint64_t sum = 0;
  expect(is_possible(head) && rest.size() >= sizeof sum);

  const std::size_t values_each = (rest.size() - sizeof sum) / sizeof(double) /
                                  std::max<std::size_t>(head.current.has_centers + head.best.has_centers, 1);
  const auto take_start = [&](const header::start& saved) {
    std::vector<double> centers(saved.has_centers * values_each);
    take(centers.data(), centers.size() * sizeof(double));
    expect(centers.empty() == (saved.has_centers == 0) &&
           std::ranges::all_of(centers, [](double value) { return std::isfinite(value); }));
    return start_state{std::move(centers), static_cast<int>(saved.iterations), saved.converged != 0,
                       saved.error};
  };
  saved_fit saved{head.owner,
                  {static_cast<int>(head.restart), take_start(head.current), take_start(head.best)}};
  take(&sum, sizeof sum);
  expect(rest.empty() && sum == checksum(bytes.data(), bytes.size() - sizeof sum));
  return saved;
}

}  // namespace tessera
