#include "host/cli/interrupt.hpp"

#include <csignal>
#include <cstdio>
#include <thread>

namespace tessera::cli {
namespace {

struct interrupt_state {
  std::mutex mutex;
  std::vector<std::filesystem::path> leftovers;
};

interrupt_state& state() {
  static auto* const shared = new interrupt_state;  // never destroyed, as the watcher outlives main
  return *shared;
}

void clean_up_and_die(sigset_t signals) {
  int received = 0;
  sigwait(&signals, &received);
  const uninterrupted to_the_end;
  for (auto& paths = to_the_end.leftovers(); !paths.empty(); paths.pop_back())
    std::remove(paths.back().c_str());
  // Dying of the signal itself tells a calling shell to stop too.
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(received);
}

}  // namespace

void watch_for_interrupts() {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then a failed write like any other
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);  // as under nohup
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(clean_up_and_die, signals).detach();
}

uninterrupted::uninterrupted() : lock_(state().mutex) {}

std::vector<std::filesystem::path>& uninterrupted::leftovers() const { return state().leftovers; }

}  // namespace tessera::cli
