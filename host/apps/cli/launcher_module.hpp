// MPI is linked into a module beside the program. So the program starts quickly, and runs without MPI.
#pragma once
#include <memory>

#include "host/comm/transport.hpp"

namespace tessera::cli {

struct launcher_module {
  static constexpr const char* file = "tessera-mpi.so";
  static constexpr const char* symbol = "tessera_launcher_module";

  std::unique_ptr<channel> (*start)();
  void (*stop)();
};

}  // namespace tessera::cli
