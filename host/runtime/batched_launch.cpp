#include "host/runtime/batched_launch.hpp"

#include <algorithm>
#include <deque>

#include "host/runtime/fiber.hpp"

namespace tessera {
namespace {

/// This is set only while a job runs, so the jobs nested in it, such as a sample's fit, are batched too.
thread_local batched_launch* current_batch = nullptr;

}  // namespace

batched_launch* batched_launch::current() { return current_batch; }

void batched_launch::run(index_t count, int at_once, const std::function<void(index_t)>& task) {
  index_t next = 0;
  index_t first_failed = count;
  std::exception_ptr refusal;
  const auto take_tasks = [&] {
    while (next < first_failed && !failure_) {
      const index_t own = next++;
      try {
        task(own);
      } catch (...) {
        if (own < first_failed) first_failed = own, refusal = std::current_exception();
      }
    }
  };
  std::deque<fiber> fibers;
  while (std::ssize(fibers) < at_once) fibers.emplace_back(take_tasks);

  for (fiber& each : fibers) resume(each);
  while (!waiting_.empty()) {
    const auto longest =
        std::ranges::max_element(waiting_, {}, [](const waiting_list& list) { return list.callers.size(); });
    const waiting_list served = std::move(*longest);
    waiting_.erase(longest);
    try {
      if (!failure_) served.step(on_, served.calls);
    } catch (...) {
      failure_ = std::current_exception();
    }
    for (fiber* caller : served.callers) resume(*caller);
  }
  if (failure_ || refusal) std::rethrow_exception(failure_ ? failure_ : refusal);
}

void batched_launch::join(launcher* step, void* call) {
  auto list = std::ranges::find(waiting_, step, &waiting_list::step);
  if (list == waiting_.end()) list = waiting_.insert(list, {step});
  list->calls.push_back(call);
  list->callers.push_back(running_);
  running_->pause();
  if (failure_) std::rethrow_exception(failure_);
}

// `to` is written only in the job's own turn, since jobs may share it.
void batched_launch::download(void* to, const void* from, std::size_t bytes) {
  download_call call{from, std::vector<std::byte>(bytes)};
  join(downloads_, &call);
  std::ranges::copy(call.bytes, static_cast<std::byte*>(to));
}

void batched_launch::resume(fiber& job) {
  current_batch = this;
  running_ = &job;
  job.resume();
  current_batch = nullptr;
}

}  // namespace tessera
