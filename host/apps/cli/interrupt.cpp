#include "host/apps/cli/interrupt.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "host/apps/cli/terminal.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

struct interrupt_state {
  cleanup_list cleanup;
  bool failure_reported = false;
  std::atomic<bool> patient = false;
  std::atomic<int> received = 0;
};

interrupt_state& state() {
  static auto* const shared = new interrupt_state;  // never destroyed, as the watcher outlives main
  return *shared;
}

volatile std::sig_atomic_t reader_left = 0;

void watch(sigset_t signals) {
  using clock = std::chrono::steady_clock;
  int number = 0;
  sigwait(&signals, &number);
  state().received = number;
  // A scheduler may send one signal twice, to the process and to its group.
  if (state().patient)
    for (const auto first = clock::now(); clock::now() - first < std::chrono::seconds(1);)
      sigwait(&signals, &number);
  die_of_interrupt({});
}

}  // namespace

void watch_for_interrupts() {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then a failed write like any other
  std::signal(SIGPIPE, [](int) { reader_left = 1; });  // and so is a closed pipe, until all is cleaned up
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);  // as under nohup
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(watch, signals).detach();
}

void report_failure(std::string_view cause) {
  if (reader_left != 0) {  // as under `| head`, which needs no message
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  }
  const std::scoped_lock whole_line(state().cleanup.mutex);
  report(std::string(cause));
  state().failure_reported = true;
}

void die_of_interrupt(std::string_view outcome) {
  const std::scoped_lock to_the_end(state().cleanup.mutex);
  for (auto& paths = state().cleanup.paths; !paths.empty(); paths.pop_back())
    std::remove(paths.back().c_str());
  const int number = state().received;
  const char* name = number == SIGINT ? "SIGINT" : number == SIGTERM ? "SIGTERM" : "SIGHUP";
  if (!state().failure_reported)
    report(formatted("stopped by {}{}{}", name, outcome.empty() ? "" : "; ", outcome));

  // Dying of the signal itself tells a calling shell to stop too.
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::raise(number);
  std::_Exit(128 + number);  // the first process of a container survives its own signals
}

orderly_stop::orderly_stop() { state().patient = true; }
orderly_stop::~orderly_stop() { state().patient = false; }
bool orderly_stop::requested() const { return state().received != 0; }

cleanup_list& cleanup_on_interrupt() { return state().cleanup; }

}  // namespace tessera::cli
