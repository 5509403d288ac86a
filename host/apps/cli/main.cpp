#include <cerrno>
#include <cstdio>
#include <cstring>
#include <new>

#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/interrupt.hpp"
#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/runtime/format.hpp"

int main(int argc, char** argv) {
  using namespace tessera::cli;
  launch processes;
  try {
    watch_for_interrupts();
    processes.run({argv, argv + argc}, [&] { parse_command_line(argc, argv, commands)(); });
    if (std::fflush(stdout) == 0) return 0;
    report_failure(tessera::formatted("standard output: {}", std::strerror(errno)));
  } catch (const usage_error& problem) {
    report_failure(problem.text(as_flag));
    return 2;
  } catch (const interrupted& stop) {
    die_of_interrupt(stop.what());
  } catch (const tessera::error& problem) {
    report_failure(problem.text(as_flag));
  } catch (const std::bad_alloc&) {
    report_failure("out of memory");
  } catch (const std::exception& problem) {
    report_failure(problem.what());
  }
  return 1;
}
