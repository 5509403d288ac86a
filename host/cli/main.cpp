#include <cerrno>
#include <cstdio>
#include <cstring>
#include <new>

#include "host/cli/commands.hpp"
#include "host/cli/interrupt.hpp"
#include "host/cli/terminal.hpp"

int main(int argc, char** argv) {
  using namespace tessera::cli;
  try {
    watch_for_interrupts();
    parse_command_line(argc, argv, commands)();
    if (std::fflush(stdout) == 0) return 0;
    report(fmt::format("standard output: {}", std::strerror(errno)));
  } catch (const usage_error& problem) {
    report(problem.what());
    return 2;
  } catch (const interrupted& stop) {
    die_of_interrupt(stop.what());
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& problem) {
    report(problem.what());
  }
  return 1;
}
