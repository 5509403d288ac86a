// An algorithm reaches the other ranks of its job through these collectives. All ranks make the same calls.
#pragma once
#include <cstring>
#include <span>
#include <vector>

#include "host/runtime/queue.hpp"

namespace tessera {

class communicator {
 public:
  virtual ~communicator() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// Replaces integers in the queue's memory with their sums over all ranks, in the queue's order.
  virtual void all_reduce(const queue& on, std::int64_t* values, index_t count) = 0;

  /// Sums `size()` blocks of `count` integers over all ranks, and writes this rank's block to `own`.
  virtual void reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own, index_t count) = 0;

  /// `all` holds `size()` blocks of `count` values, of which this rank has filled its own. Fills the others.
  virtual void all_gather(const queue& on, double* all, index_t count) = 0;

  /// Every rank's host values, in rank order. Their numbers may differ.
  template <class T>
  std::vector<T> gather(const std::vector<T>& own) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size() == 1) return own;
    const std::vector<std::byte> bytes = gather_bytes(std::as_bytes(std::span(own)));
    std::vector<T> all(bytes.size() / sizeof(T));
    if (!all.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
    return all;
  }

 private:
  virtual std::vector<std::byte> gather_bytes(std::span<const std::byte> own) = 0;
};

/// A job of one rank.
class alone final : public communicator {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  void all_reduce(const queue&, std::int64_t*, index_t) override {}
  void reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own, index_t count) override {
    if (own != all) on.copy(own, all, count * sizeof *all);
  }
  void all_gather(const queue&, double*, index_t) override {}

 private:
  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override {
    return {own.begin(), own.end()};
  }
};

}  // namespace tessera
