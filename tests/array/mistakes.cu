// Each of these must fail to compile, with a short message that names the function.
#include <tessera/array.hpp>

using namespace tessera;

int only_on_host(int x);

#if defined(WRONG_TILE_TYPE)
struct my_function {
  TESSERA_HOST_DEVICE void operator()(team, tile<const float, 2>, tile<float, 2>) const {}
};
auto result = map(array<int>(), my_function{});

#elif defined(STENCIL_WITHOUT_WINDOW)
struct my_function {
  TESSERA_HOST_DEVICE int operator()(int x) const { return x; }
};
auto result = map_stencil(array<int>(), my_function{});

#elif defined(NOT_MARKED_FOR_THE_DEVICE)
struct my_function {
  int operator()(int x) const { return x; }
};
auto result = map(array<int>(), my_function{});

#elif defined(CALLS_HOST_CODE)
struct my_function {
  TESSERA_HOST_DEVICE int operator()(int x) const { return only_on_host(x); }
};
auto result = map(array<int>(), my_function{});
#endif
