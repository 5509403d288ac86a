// The CUDA runtime as host code needs it. gpu_absent.cpp stands in when the build has no CUDA.
#pragma once
#include <cstddef>
#include <memory>
#include <string>

#include <tessera/device.hpp>

namespace tessera::gpu {

/// 0 without a driver.
int count();
/// Why `count` is 0.
std::string why_absent();
std::string toolkit_version();
gpu_info describe(int ordinal);
/// The same for a GPU in every process of a machine, whatever its ordinal there.
std::string bus_id(int ordinal);
device locate(const void* pointer);
int current();
/// With what the GPU's memory pool holds ready.
std::size_t free_bytes(int ordinal);

/// Makes a GPU current until the end of the scope. Does nothing for the CPU.
class scope {
 public:
  explicit scope(device where);
  ~scope();
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;

 private:
  [[maybe_unused]] int previous_ = -1;
};

/// Makes a GPU current for good, on a thread of tessera's own. Otherwise each scope there would end by going
/// back to GPU 0, which creates a context on it. Does nothing for the CPU.
void settle_on(device where);

void* allocate(std::size_t bytes, int ordinal, CUstream_st* stream);
/// For memory of the current GPU.
void release(void* bytes, CUstream_st* stream) noexcept;

std::shared_ptr<void> allocate_pinned(std::size_t bytes);

/// A stream of the current GPU that does not wait for the default one. It is drained before it is destroyed.
std::shared_ptr<CUstream_st> make_stream();

/// From now on, this thread's work for the stream `from` goes to `to`, unless that is null.
void divert(CUstream_st* from, CUstream_st* to);
CUstream_st* destination(CUstream_st* stream);

// These queue work for the current GPU. Pitches and widths are in bytes.
void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
               std::size_t rows, CUstream_st* stream);
void fill(void* to, int byte, std::size_t bytes, CUstream_st* stream);
void wait(CUstream_st* stream);
/// Whether `wait` would return at once.
bool idle(CUstream_st* stream);

}  // namespace tessera::gpu
