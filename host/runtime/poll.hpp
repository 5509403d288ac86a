#pragma once
#include <chrono>
#include <thread>

namespace tessera {

/// Asks `done` without a pause at first, so that a short wait costs no wake-up. A long one leaves the core
/// to others, and ends at most a hundredth late.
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
