// Lets many small jobs on one GPU share their launches, while each runs its ordinary, sequential code.
//
// The jobs take turns on one thread and one stream. A job pauses at a batched step. When all have paused, the
// step that most are waiting for is launched once for all of them, and they resume. A job that is out of step
// thus waits until the others reach its step.
#pragma once
#include <exception>
#include <functional>
#include <span>
#include <vector>

#include <tessera/element.hpp>

namespace tessera {

class fiber;
class queue;

class batched_launch {
 public:
  /// Queues one step for several jobs. `calls` points to the arguments of each.
  using launcher = void(const queue&, std::span<void* const> calls);

  struct fill_call {
    void* to;
    int byte;
    std::size_t bytes;
  };
  struct download_call {
    const void* from;
    std::vector<std::byte> bytes;  ///< the launcher fills these before it returns
  };

  batched_launch(const queue& on, launcher* fills, launcher* downloads)
      : on_(on), fills_(fills), downloads_(downloads) {}

  /// Returns the batched launch whose job this thread is running, or null.
  static batched_launch* current();
  const queue& on() const { return on_; }

  /// Runs `task(i)` for each i below `count`, `at_once` at a time. After an exception no task begins, and
  /// that of the lowest i is rethrown. A launch that fails ends all tasks.
  void run(index_t count, int at_once, const std::function<void(index_t)>& task);

  /// Pauses the calling task until `step` has been queued for it.
  void join(launcher* step, void* call);
  void fill(fill_call call) { join(fills_, &call); }
  void download(void* to, const void* from, std::size_t bytes);

 private:
  struct waiting_list {
    launcher* step;
    std::vector<void*> calls = {};
    std::vector<fiber*> callers = {};
  };

  void resume(fiber& job);

  const queue& on_;
  launcher* fills_;
  launcher* downloads_;
  std::vector<waiting_list> waiting_;
  fiber* running_ = nullptr;
  std::exception_ptr failure_;  ///< what a launch threw
};

}  // namespace tessera
