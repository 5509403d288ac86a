// A device lambda that calls std::max, which works only with the flags that the target brings.
#include <algorithm>

#include <tessera/tessera.hpp>

int main() {
  const auto ones = tessera::array<float>::ones({100}, {.device = tessera::device::cuda()});
  const auto threes = map(ones, [] TESSERA_HOST_DEVICE(float x) { return std::max(x, 2.F) + 1; });
  return threes.to_vector() == std::vector<float>(100, 3) ? 0 : 1;
}
