#pragma once
#include <ucontext.h>

#include <functional>
#include <memory>

namespace tessera {

/// A function with a stack of its own, which takes turns with its caller on one thread.
class fiber {
 public:
  /// `body` must not throw, nor pause while it handles an exception. Throws `memory_error`.
  explicit fiber(std::function<void()> body);
  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;
  ~fiber() = default;

  /// Runs the body until it pauses or ends.
  void resume() { swapcontext(&caller_, &own_); }
  /// Returns from the body to the caller of `resume`.
  void pause() { swapcontext(&own_, &caller_); }

 private:
  static void start(unsigned high, unsigned low) noexcept;

  std::function<void()> body_;
  std::shared_ptr<void> stack_;
  ucontext_t own_ = {};
  ucontext_t caller_ = {};
};

}  // namespace tessera
