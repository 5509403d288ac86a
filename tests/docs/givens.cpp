#include "tests/docs/givens.hpp"

#include <random>

#include "tests/support/environment.hpp"

namespace fs = std::filesystem;
using namespace tessera;

std::vector<float> random_values(index_t size) {
  std::mt19937 random(1);
  std::vector<float> drawn(size);
  for (float& value : drawn) value = static_cast<float>(1 + random() % 255);
  return drawn;
}

void Manual::run(bool needs_gpu, const std::function<void()>& page) const {
  // The simulator is too slow for the sizes in the pages that do not need it.
  setenv("CUDASIM_DEVICES", needs_gpu ? "2" : "0", 1);
  if (needs_gpu) {
    TESSERA_NEEDS_GPU();
  }
  const givens given;
  const fs::path before = fs::current_path();
  fs::current_path(path(""));
  fs::create_directory("vectors");
  for (const char* name : {"iris.csv", "points.csv", "points.npy", "vectors/0.npy"})
    write_table(name, given.points);
  save_array("frames.npy", given.whole.reshape_values({2, 2}));
  try {
    if (TESSERA_HAS_HDF5) save_array("scan.h5:/volume", given.whole.reshape_values({2, 2}));
    page();
  } catch (const std::exception& failure) {
    fs::current_path(before);
    const std::string_view cause = failure.what();
    if (!TESSERA_HAS_HDF5 && cause.contains(".h5")) GTEST_SKIP() << cause;
    throw;
  }
  fs::current_path(before);
}
