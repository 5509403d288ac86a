#pragma once
#include <cstddef>
#include <memory>

#include <tessera/device.hpp>

namespace tessera {

/// Owns uninitialised bytes on the host or on a GPU, aligned to 64 bytes or more.
/// GPU memory is allocated and freed in the order of a stream, which must outlive the buffer.
class buffer {
 public:
  buffer() = default;
  /// On the host unless `where` is a GPU. Throws `memory_error`.
  explicit buffer(std::size_t bytes, device where = device::cpu());
  /// On the device of `how`, with its stream and allocator.
  buffer(std::size_t bytes, const execution& how);

  void* data() const { return bytes_.get(); }
  template <class T>
  T* as() const {
    return static_cast<T*>(data());
  }
  std::size_t size() const { return bytes_ ? bytes_.get_deleter().size : 0; }

 private:
  struct release {
    std::size_t size;
    device where;
    CUstream_st* stream;
    device_allocator* allocator;
    void operator()(void* bytes) const noexcept;
  };
  std::unique_ptr<void, release> bytes_;
};

}  // namespace tessera
