// Ctrl-C and its kin end the process at once, whatever it is doing, but first remove unfinished outputs.
#pragma once
#include <string_view>

#include <tessera/error.hpp>
#include <tessera/output.hpp>

namespace tessera::cli {

/// Call before any other thread starts.
void watch_for_interrupts();

/// Reports why the program ends. A later signal, such as a launcher sends once another rank has exited,
/// adds no second line.
void report_failure(std::string_view cause);

/// Ends the process by the signal that it has received, after one line that ends with `outcome`.
[[noreturn]] void die_of_interrupt(std::string_view outcome);

/// Within its scope an interrupt is only a request to stop, unless it is repeated after a second or more.
class orderly_stop {
 public:
  orderly_stop();
  ~orderly_stop();
  orderly_stop(const orderly_stop&) = delete;
  orderly_stop& operator=(const orderly_stop&) = delete;

  bool requested() const;
};

/// Work has stopped on such a request. The message says what it has left.
struct interrupted : error {
  using error::error;
};

/// What an interrupt removes.
cleanup_list& cleanup_on_interrupt();

}  // namespace tessera::cli
