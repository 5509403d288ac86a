#pragma once
#include <stdexcept>

namespace tessera {

/// The base of every exception that tessera throws. The message is one line: the place, then the cause.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The data, a shape or an option cannot be used.
struct input_error : error {
  using error::error;
};

/// A file cannot be read or written, or is not what its format says.
struct file_error : error {
  using error::error;
};

/// The GPU that was asked for is missing, or a CUDA call failed.
struct device_error : error {
  using error::error;
};

/// An allocation failed. The message gives the bytes that were needed.
struct memory_error : error {
  using error::error;
};

/// A progress callback asked to stop.
struct cancelled : error {
  using error::error;
};

}  // namespace tessera
