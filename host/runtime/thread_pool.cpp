#include "host/runtime/thread_pool.hpp"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace tessera {
namespace {

thread_local bool in_team = false;

/// A pooled thread, as the one team that has borrowed it sees it.
class alignas(64) helper {
 public:
  void offer(const std::function<void()>& task) {
    task_ = &task;
    set(offered);
  }

  /// Withdraws the offer, or else waits for the task. So a helper that gets no CPU holds up nobody.
  void finish() {
    if (!change(offered, idle)) await(idle);
  }

  [[noreturn]] void serve() {
    in_team = true;
    while (true) {
      await(offered);
      if (!change(offered, running)) continue;
      (*task_)();
      set(idle);
    }
  }

  helper* next = nullptr;

 private:
  enum state : std::int32_t { idle, offered, running };  // NOLINT(performance-enum-size): a futex's size

  bool change(state from, state to) { return state_.compare_exchange_strong(from, to); }

  void set(state to) {
    state_ = to;
    state_.notify_all();
  }

  /// The steps of a fit follow each other sooner than a sleeping thread wakes.
  void await(state wanted) const {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    for (state seen = state_; seen != wanted; seen = state_) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > 1ms)
        state_.wait(seen);
      else if (waited > 20us)
        std::this_thread::yield();
    }
  }

  std::atomic<state> state_ = idle;
  const std::function<void()>* task_ = nullptr;
};

/// Under OMP_PROC_BIND the first thread is bound to one place, which every new thread would inherit.
cpu_set_t cpus_of_all_places() {
  cpu_set_t allowed = {};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cpus(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data());
    for (const int cpu : cpus) CPU_SET(cpu, &allowed);
  }
  return allowed;
}

/// Each thread maps a stack and a heap of its own. Under `ulimit -v` they leave three quarters to the work.
rlim_t most_helpers() {
  constexpr rlim_t mapped_bytes = 72 << 20;
  rlimit address_space = {};
  getrlimit(RLIMIT_AS, &address_space);
  return address_space.rlim_cur / 4 / mapped_bytes;
}

/// The pool's threads never end, so that nothing waits for them when the process exits.
class helper_pool {
 public:
  helper_pool() {
    pthread_atfork([] { pool().mutex_.lock(); }, [] { pool().mutex_.unlock(); },
                   [] {
                     pool().idle_ = nullptr;
                     pool().started_ = 0;
                     pool().mutex_.unlock();
                   });
  }

  static helper_pool& pool() {
    static helper_pool only;
    return only;
  }

  /// Returns a linked list of up to `count` helpers.
  helper* borrow(int count) {
    const std::scoped_lock one_at_a_time(mutex_);
    helper* team = nullptr;
    for (; count > 0 && (idle_ != nullptr || start_one()); --count) move_first(idle_, team);
    return team;
  }

  void give_back(helper* team) {
    const std::scoped_lock one_at_a_time(mutex_);
    while (team != nullptr) move_first(team, idle_);
  }

 private:
  static void move_first(helper*& from, helper*& to) {
    helper* const first = std::exchange(from, from->next);
    first->next = std::exchange(to, first);
  }

  bool start_one() try {
    if (started_ >= most_helpers()) return false;
    auto fresh = std::make_unique<helper>();
    const cpu_set_t allowed = cpus_of_all_places();
    std::thread thread(&helper::serve, fresh.get());
    if (CPU_COUNT(&allowed) > 0) pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
    thread.detach();
    idle_ = fresh.release();
    ++started_;
    return true;
  } catch (const std::exception&) {
    return false;  // Results do not depend on the number of threads.
  }

  std::mutex mutex_;
  helper* idle_ = nullptr;
  rlim_t started_ = 0;
};

}  // namespace

void run_team(int helpers, const std::function<void()>& task) {
  if (in_team || omp_in_parallel() != 0) return task();
  helper* const team = helper_pool::pool().borrow(helpers);
  for (helper* each = team; each != nullptr; each = each->next) each->offer(task);
  in_team = true;
  task();
  in_team = false;
  for (helper* each = team; each != nullptr; each = each->next) each->finish();
  helper_pool::pool().give_back(team);
}

}  // namespace tessera
