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

std::string encode_checkpoint(fit_fingerprints owner, const fit_state& state) {
  const header head{format_version, owner, state.restart, describe(state.current), describe(state.best)};
  std::string bytes(checkpoint_signature);
  append(bytes, &head, 1);
  for (const start_state* start : {&state.current, &state.best})
    append(bytes, start->centers.bytes().data(), start->centers.bytes().size());
  const std::uint64_t sum = checksum(bytes.data(), bytes.size());
  append(bytes, &sum, 1);
  return bytes;
}

fit_state decode_checkpoint(std::string_view bytes, const std::string& file, fit_fingerprints owner, int k,
                            int columns) {
  const error_place place = place_of({.file = file});
  const auto expect = [&](bool holds) {
    if (!holds) throw file_error(place, "the checkpoint is cut short or corrupt");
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
    throw file_error(place, formatted("the checkpoint has format {}, but this tessera reads format {}",
                                      head.version, format_version));
  std::uint64_t sum = 0;
  expect(is_possible(head) && rest.size() >= sizeof sum);
  bytes.copy(reinterpret_cast<char*>(&sum), sizeof sum, bytes.size() - sizeof sum);
  rest.remove_suffix(sizeof sum);
  expect(sum == checksum(bytes.data(), bytes.size() - sizeof sum));
  if (head.owner.data != owner.data) throw input_error(place, "the checkpoint belongs to other data");
  if (head.owner.options != owner.options)
    throw input_error(place, "the checkpoint belongs to a run with other options");

  const auto take_start = [&](const header::start& saved) {
    center_matrix centers(saved.has_centers * k, columns);
    take(centers.bytes().data(), centers.bytes().size());
    expect(centers.is_well_formed());
    return start_state{std::move(centers), static_cast<int>(saved.iterations), saved.converged != 0,
                       saved.error};
  };
  fit_state state{static_cast<int>(head.restart), take_start(head.current), take_start(head.best)};
  expect(rest.empty());
  return state;
}

}  // namespace tessera
