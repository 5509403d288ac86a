// A sharded 1-D array of the user's struct is Thrill's DIA. With `map`, `sample` and `to_vector` (AllGather),
// these are the operations of its tutorial. Each runs at once, so nothing needs caching.
#pragma once
#include <ostream>
#include <string_view>

#include <tessera/sharded/map.hpp>

namespace tessera {
namespace detail {

/// Items to combine: run r has those at `order[starts[r]]` up to `order[starts[r + 1]]`.
struct item_runs {
  array<index_t> order;
  array<index_t> starts;
};

struct keyed_steps {
  std::function<array<index_t>(const strided& items)> keys_of;
  std::function<void(const strided& items, const item_runs& runs, const strided& out)> combine;
};

shards reduce_by_key(const shards& items, const keyed_steps& steps);
shards generate(const rank_group& ranks, index_t count, index_t item_size,
                const std::function<void(index_t first, const strided& out)>& fill);

template <class T, class F>
struct generate_items {
  T* out;
  index_t first;
  F f;

  TESSERA_DEVICE_INLINE void operator()(index_t index) const { out[index] = f(first + index); }
};

template <class T, class F>
struct key_as_index {
  F f;

  TESSERA_DEVICE_INLINE index_t operator()(const T& item) const { return static_cast<index_t>(f(item)); }
};

template <class T, class F>
struct combine_runs {
  const T* items;
  const index_t* order;
  const index_t* starts;
  T* out;
  F f;

  TESSERA_DEVICE_INLINE void operator()(index_t run) const {
    T total = items[order[starts[run]]];
    for (index_t at = starts[run] + 1; at < starts[run + 1]; ++at) total = f(total, items[order[at]]);
    out[run] = total;
  }
};

}  // namespace detail

inline namespace TESSERA_COMPILER_NAMESPACE {

/// `f(0)` to `f(count - 1)`, shared evenly, and computed on each rank's device.
template <class F>
auto generate(const rank_group& ranks, index_t count, const F& f) {
  using item = std::invoke_result_t<const F&, index_t>;
  return sharded<item>(
      detail::generate(ranks, count, sizeof(item), [&](index_t first, const detail::strided& out) {
        detail::run_for_each(out, detail::generate_items<item, F>{out.as<item>(), first, f});
      }));
}

/// One item for each integer that `key(T)` returns, by rising key. `combine(T, T) -> T` must be associative
/// and keep the key; items are combined in their order, and grouped in a way that their number alone decides.
/// Both functions, and the sort of the keys, run on the ranks' devices.
template <class T, class Key, class Combine>
sharded<T> reduce_by_key(const sharded<T>& items, const Key& key, const Combine& combine) {
  static_assert(std::is_integral_v<std::invoke_result_t<const Key&, const T&>>,
                "reduce_by_key: keys are integers");
  const auto keys_of = [&](const detail::strided& some) {
    return map(array<T>(some), detail::key_as_index<T, Key>{key});
  };
  const auto combine_all = [&](const detail::strided& some, const detail::item_runs& runs,
                               const detail::strided& out) {
    detail::run_for_each(out, detail::combine_runs<T, Combine>{some.as<T>(), runs.order.data(),
                                                               runs.starts.data(), out.as<T>(), combine});
  };
  return sharded<T>(detail::reduce_by_key(items.raw(), {keys_of, combine_all}));
}

}  // namespace TESSERA_COMPILER_NAMESPACE

/// Rank 0 writes all items to its `out`, each by `<<`, in the format of Thrill's `Print`.
template <class T>
void print(const sharded<T>& items, std::string_view name, std::ostream& out) {
  items.ranks().together([&] {
    const std::vector<T> values = items.to_vector();
    if (items.ranks().rank() != 0) return;
    const auto frame = [&](const char* end) {
      out << name << (name.empty() ? "" : " ") << "--- " << end << " DIA.Print() --- size=" << values.size()
          << '\n';
    };
    frame("Begin");
    for (std::size_t index = 0; index < values.size(); ++index)
      out << name << '[' << index << "]: " << values[index] << '\n';
    frame("End");
  });
}

}  // namespace tessera
