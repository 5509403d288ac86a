#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

struct CUstream_st;  // NOLINT: what cudaStream_t points to, so that this header needs no CUDA

namespace tessera {

/// Where work runs or memory lies.
struct device {
  enum class kind { automatic, cpu, cuda };

  kind type = kind::automatic;
  int ordinal = 0;  ///< CUDA's number for the GPU
  /// A bit for each GPU, if there are several. `kmeans` and `predict` on a matrix use all; other work one.
  std::uint64_t several = 0;

  static constexpr device cpu() { return {kind::cpu, 0}; }
  static constexpr device cuda(int ordinal = 0) { return {kind::cuda, ordinal}; }
  static constexpr device all_gpus() { return {kind::cuda, 0, ~std::uint64_t{0}}; }
  /// Throws `input_error` unless they are different numbers from 0 to 63.
  static device gpus(const std::vector<int>& ordinals);

  constexpr bool is_cuda() const { return type == kind::cuda; }
  friend constexpr bool operator==(device, device) = default;
};

/// The caller's source of GPU memory, such as a pool. Calls come with the GPU in question current, and from
/// one thread for each GPU at once.
class device_allocator {
 public:
  virtual ~device_allocator() = default;

  /// Memory aligned to 256 bytes, for use in the order of `stream`. Null or `std::bad_alloc` becomes a
  /// `memory_error`.
  virtual void* allocate(std::size_t bytes, CUstream_st* stream) = 0;
  /// Work that is queued on `stream` may still use the memory.
  virtual void deallocate(void* memory, std::size_t bytes, CUstream_st* stream) noexcept = 0;
  /// What it holds in reserve. CUDA counts that as taken, so without it a call might stream needlessly.
  virtual std::size_t spare_bytes() const { return 0; }
};

/// The most threads that a call accepts.
inline constexpr int max_threads = 4096;

/// How a call runs. None of this changes a result.
struct execution {
  /// By default the GPU that holds the data; for host data the current GPU, or the CPU if there is none.
  /// A GPU that this build has no code for is passed over.
  tessera::device device = {};
  /// CPU threads; 0 is OpenMP's default.
  int threads = 0;
  /// The `cudaStream_t` on which all GPU work is queued.
  CUstream_st* stream = nullptr;
  /// The most bytes to take on the device, beyond the caller's own. What does not fit is streamed.
  /// 0 is most of what is free, within the limits of the process and its cgroups.
  std::size_t memory = 0;
  /// The folder for what spills to disk; by default $TMPDIR, or else /var/tmp. Nothing is left there.
  std::string scratch = {};
  /// Gives all GPU memory, in place of tessera's own pool. It must outlive the call and any array made by it.
  device_allocator* allocator = nullptr;
  /// Promises that every argument lies in host memory, so that CUDA is not asked. Work on the CPU then never
  /// starts the driver.
  bool host_data = false;
};

/// "auto", "cpu", "cuda" for all GPUs, "cuda:N" or a list such as "cuda:0,1".
std::string to_string(device where);

/// The inverse of `to_string`. Throws `input_error` for anything else.
device parse_device(std::string_view name);

/// The GPU for device and managed memory, and the CPU for all other memory.
device device_of(const void* pointer);

struct gpu_info {
  int ordinal;
  std::string name;
  int compute_capability;  ///< 90 for 9.0
  std::size_t memory_bytes;
};

/// The GPUs that the driver shows. Empty if there is no driver, or the build has no CUDA.
std::vector<gpu_info> list_gpus();

struct build_info {
  std::string version;
  std::string cuda_version;  ///< empty in a CPU-only build
  std::string simd_target;   ///< the instruction set that the CPU kernels use on this machine
  int threads;               ///< the default number of CPU threads
};

build_info describe_build();

}  // namespace tessera
