#pragma once
#include <utility>

#include <tessera/array/array.hpp>

namespace tessera {
namespace detail {

/// The longest axis of a tile, so that its indices fit an `int`.
inline constexpr index_t max_tile_extent = index_t{1} << 30;

struct chunking {
  strided array;
  dims plan;  ///< for each value axis
  dims halo;
  bool has_dummy_axis = false;  ///< `array` ends in an axis of extent 1 that stands for scalar values

  dims grid() const;
};

/// Each value as one chunk.
chunking whole_values(const strided& array);
chunking chunk(const strided& array, const dims& lengths, const chunk_options& options);
chunking chunk(const strided& array, chunk_bytes budget, const chunk_options& options);
strided unchunk(const chunking& chunks);
bool is_uniform(const chunking& chunks);
dims chunk_key(const chunking& chunks, index_t number);
strided chunk_at(const chunking& chunks, index_t number);
chunking keys_to_values(const chunking& chunks, const dims& axes, const dims& lengths);
chunking values_to_keys(const chunking& chunks, const dims& axes);

struct stacking {
  strided records;  ///< the first axis counts them, and there is no key axis
  dims key_shape;
  index_t partition;  ///< records in each but the last
  index_t batch;

  index_t count() const;
};

stacking stack(const strided& array, index_t size, index_t partitions);
strided batch_at(const stacking& batches, index_t number);
strided unstack(const stacking& batches);

}  // namespace detail

/// A view of an array in which every value is cut into the same grid of chunks.
/// The last chunk on an axis holds the remainder. Scalar values count as having one axis of extent 1.
template <class T>
class chunked {
 public:
  using value_type = T;

  explicit chunked(detail::chunking raw) : raw_(std::move(raw)) {}

  dims shape() const { return unchunk().shape(); }
  int split() const { return raw_.array.split; }
  /// The chunk length on each value axis.
  const dims& plan() const { return raw_.plan; }
  const dims& halo() const { return raw_.halo; }
  /// The number of chunks on each value axis.
  dims grid() const { return raw_.grid(); }
  /// Whether every length divides its axis.
  bool is_uniform() const { return detail::is_uniform(raw_); }

  /// The number of chunks in all records. They are numbered in the row-major order of their keys.
  index_t count() const { return raw_.array.key_shape().product() * grid().product(); }
  /// The record's key, then the position in the grid.
  dims key(index_t number) const { return detail::chunk_key(raw_, number); }
  /// A view of a chunk with its halo, which ends at the array's edges.
  array<T> at(index_t number) const { return array<T>(detail::chunk_at(raw_, number)); }

  /// Makes key axes the first value axes, cut to `lengths` or else whole, and without a halo.
  chunked keys_to_values(const dims& axes, const dims& lengths = {}) const {
    return chunked(detail::keys_to_values(raw_, axes, lengths));
  }
  /// Makes value axes, numbered from 0, the last key axes.
  chunked values_to_keys(const dims& axes) const { return chunked(detail::values_to_keys(raw_, axes)); }
  array<T> unchunk() const { return array<T>(detail::unchunk(raw_)); }

  const detail::chunking& raw() const { return raw_; }

 private:
  detail::chunking raw_;
};

/// An array's records in batches, so that a tile function sees many at once along a new first axis.
template <class T>
class stacked {
 public:
  using value_type = T;

  explicit stacked(detail::stacking raw) : raw_(std::move(raw)) {}

  index_t count() const { return raw_.count(); }
  array<T> at(index_t number) const { return array<T>(detail::batch_at(raw_, number)); }
  array<T> unstack() const { return array<T>(detail::unstack(raw_)); }

  const detail::stacking& raw() const { return raw_; }

 private:
  detail::stacking raw_;
};

template <class T>
chunked<T> array<T>::chunk(const dims& lengths, const chunk_options& options) const {
  return chunked<T>(detail::chunk(raw(), lengths, options));
}

template <class T>
template <std::same_as<chunk_bytes> Budget>
chunked<T> array<T>::chunk(Budget budget, const chunk_options& options) const {
  return chunked<T>(detail::chunk(raw(), budget, options));
}

template <class T>
stacked<T> array<T>::stack(index_t size, index_t partitions) const {
  return stacked<T>(detail::stack(raw(), size, partitions));
}

}  // namespace tessera
