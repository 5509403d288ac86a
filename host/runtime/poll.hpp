#pragma once
#include <chrono>
#include <thread>

namespace tessera {

/// Spins on `done` at first, so that a short wait costs no wake-up. A long wait sleeps between polls, and
/// ends at most 1% late.
template <class Done>
void poll_until(const Done& done) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!done()) {
    if (std::chrono::steady_clock::now() - start < 20ms)
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(100us);
  }
}

}  // namespace tessera
