// The CUDA runtime as host code needs it. gpu_absent.cpp stands in when the build has no CUDA.
#pragma once
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include <tessera/device.hpp>

struct CUctx_st;  // NOLINT: CUDA's name

namespace tessera::gpu {

/// Returns the number of GPUs, which is 0 without a driver.
int count();
/// Explains why `count` is 0.
std::string why_absent();
/// Returns whether a driver is installed that CUDA cannot use, such as one that is too old.
bool driver_fails();
std::string toolkit_version();
gpu_info describe(int ordinal);
/// Returns whether the GPU is Turing or later, as CUDA 13 requires. This makes no context.
bool is_recent(int ordinal);
/// Returns whether the GPU and its driver accept this build's code. The first call makes a context.
bool runs_this_build(int ordinal);
/// Throws `device_error` for a GPU that cannot run this build.
void require_runnable(device where);
/// The PCI address identifies a GPU in every process of a machine, whatever its ordinal there.
std::string bus_id(int ordinal);
device locate(const void* pointer);
int current();
/// The count includes what the GPU's memory pool holds in reserve.
std::size_t free_bytes(int ordinal);

/// Makes a GPU current, and then gives the thread back the context that it had, or none. Does nothing for the
/// CPU.
class scope {
 public:
  explicit scope(device where);
  ~scope();
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;

 private:
  std::optional<CUctx_st*> previous_;
};

/// Makes a GPU current for good, on a thread of tessera's own. Otherwise a call outside any scope would
/// make a context on GPU 0. Does nothing for the CPU.
void settle_on(device where);

void* allocate(std::size_t bytes, int ordinal, CUstream_st* stream);
/// The memory's GPU must be current.
void release(void* bytes, int ordinal, CUstream_st* stream) noexcept;

std::shared_ptr<void> allocate_pinned(std::size_t bytes);

/// Makes a non-blocking stream on the current GPU. The stream is drained before it is destroyed.
std::shared_ptr<CUstream_st> make_stream();

/// From now on, this thread's work for the stream `from` goes to `to`, unless that is null.
void divert(CUstream_st* from, CUstream_st* to);
CUstream_st* destination(CUstream_st* stream);

// These queue work for the current GPU. Pitches and widths are in bytes.
void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
               std::size_t rows, CUstream_st* stream);
void fill(void* to, int byte, std::size_t bytes, CUstream_st* stream);
void wait(CUstream_st* stream);
/// Returns whether `wait` would return at once.
bool idle(CUstream_st* stream);
/// Waits for all streams of a GPU, whoever made them.
void wait_for_device(device where);

}  // namespace tessera::gpu
