#pragma once
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <tessera/buffer.hpp>
#include <tessera/device.hpp>
#include <tessera/element.hpp>

#include "host/runtime/gpu.hpp"

namespace tessera {

/// Memory and ordering on one device, alike for the CPU and a GPU. Its GPU is current while it lives.
class queue {
 public:
  explicit queue(execution resolved) : how_(std::move(resolved)), scope_(how_.device) {}

  const execution& how() const { return how_; }
  device where() const { return how_.device; }
  int threads() const { return how_.threads; }
  CUstream_st* stream() const { return how_.stream; }

  template <class T>
  buffer allocate(index_t count) const {
    return buffer(count * sizeof(T), how_);
  }

  /// Makes `storage` hold at least `count` values. Its content is lost if it grows.
  template <class T>
  void reserve(buffer& storage, index_t count) const {
    if (storage.size() >= count * sizeof(T)) return;
    storage = {};
    storage = allocate<T>(count);
  }

  template <class T>
  buffer zeros(index_t count) const {
    buffer result = allocate<T>(count);
    fill(result.data(), 0, result.size());
    return result;
  }

  template <class T>
  buffer upload(const std::vector<T>& values) const {
    buffer result = allocate<T>(std::ssize(values));
    copy(result.data(), values.data(), result.size());
    return result;
  }

  /// Copies values to the host, and waits for the queued work.
  template <class T>
  std::vector<T> download(const T* values, index_t count) const {
    std::vector<T> result(count);
    copy(result.data(), values, count * sizeof(T));
    wait();
    return result;
  }

  /// Sets bytes of this device's memory.
  void fill(void* to, int byte, std::size_t bytes) const;

  /// Copies between any two kinds of memory. Pageable host memory may be reused as soon as this returns.
  void copy(void* to, const void* from, std::size_t bytes) const {
    copy_rows(to, bytes, from, bytes, bytes, 1);
  }
  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
                 std::size_t rows) const;

  void wait() const;

  /// Work that depends on other ranks may never end. After this call a wait polls, and calls `on_poll` at
  /// least once, which may throw to give up.
  void watch(std::function<void()> on_poll) { on_poll_ = std::move(on_poll); }

 private:
  execution how_;
  gpu::scope scope_;
  std::function<void()> on_poll_;
};

}  // namespace tessera
