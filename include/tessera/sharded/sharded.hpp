#pragma once
#include <functional>
#include <vector>

#include <tessera/array/array.hpp>
#include <tessera/ranks.hpp>

namespace tessera {
namespace detail {

/// A sharded array without its element type.
struct shards {
  rank_group ranks;
  strided own;
  std::vector<index_t> bounds;  ///< rank r has the indices from `bounds[r]` to `bounds[r + 1]`

  index_t first() const { return bounds[ranks.rank()]; }
  index_t length() const { return bounds.back(); }
  dims shape() const { return join({length()}, own.shape.from(1)); }
};

/// A failure of `make_own` on one rank reaches all.
shards join_shards(const rank_group& ranks, const std::function<strided()>& make_own);
shards split_evenly(const rank_group& ranks, const strided& whole);
strided gather_all(const shards& parts, const execution& to);
shards transpose(const shards& parts, const dims& order);
shards swap(const shards& parts, const dims& key_axes, const dims& value_axes);
shards sample(const shards& parts, index_t count, std::uint64_t seed);

}  // namespace detail

/// An array whose first axis, a key axis, is cut into one run of indices for each rank, in rank order.
/// Runs may be uneven or empty, and no result depends on them or on the number of ranks.
///
/// Every rank makes the same calls, and each call ends alike on all, as `rank_group` describes.
template <class T>
class sharded {
 public:
  using value_type = T;

  /// Each rank's own part, which is copied only if it does not lie on the rank's device and stream.
  sharded(const rank_group& ranks, const array<T>& own)
      : raw_(detail::join_shards(ranks, [&] { return own.raw(); })) {}
  explicit sharded(detail::shards raw) : raw_(std::move(raw)) {}

  /// Each rank takes an even share of an array that all of them have, such as a mapped file.
  static sharded split(const rank_group& ranks, const array<T>& whole) {
    return sharded(detail::split_evenly(ranks, whole.raw()));
  }

  const rank_group& ranks() const { return raw_.ranks; }
  dims shape() const { return raw_.shape(); }
  /// This rank's part, and the index of its start. A 2-D part is input for `kmeans`, by `as_matrix`.
  array<T> own() const { return array<T>(raw_.own); }
  index_t first() const { return raw_.first(); }

  /// The whole array, on every rank's device.
  array<T> all_gather() const { return array<T>(detail::gather_all(raw_, ranks().how())); }
  /// The whole array's row-major elements, on every rank's host.
  std::vector<T> to_vector() const {
    return array<T>(detail::gather_all(raw_, {.device = device::cpu()})).to_vector();
  }

  /// As an array's. If another axis comes first, all ranks exchange parts, and share that axis evenly.
  sharded transpose(const dims& order = {}) const { return sharded(detail::transpose(raw_, order)); }
  sharded swap(const dims& key_axes, const dims& value_axes) const {
    return sharded(detail::swap(raw_, key_axes, value_axes));
  }

  /// `count` different indices of the first axis, or all if there are fewer, drawn uniformly. Their order
  /// stays.
  sharded sample(index_t count, std::uint64_t seed = 0) const {
    return sharded(detail::sample(raw_, count, seed));
  }

  const detail::shards& raw() const { return raw_; }

 private:
  detail::shards raw_;
};

}  // namespace tessera
