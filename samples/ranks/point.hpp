// The points of Thrill's k-means tutorial.
#pragma once
#include <ostream>

#include <tessera/sharded.hpp>

struct point {
  double x;
  double y;

  friend std::ostream& operator<<(std::ostream& out, point p) {
    return out << '(' << p.x << ',' << p.y << ')';
  }
};

/// Uniform in [0, 1000)^2. It depends on the index alone, so any number of ranks makes the same points.
struct random_point {
  TESSERA_HOST_DEVICE static double coordinate(std::uint64_t bits) {
    for (int round = 0; round < 4; ++round) bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return static_cast<double>(bits >> 11) * 0x1p-53 * 1000;
  }
  TESSERA_HOST_DEVICE point operator()(tessera::index_t i) const {
    return {coordinate(2 * i + 1), coordinate(2 * i + 2)};
  }
};

/// A tie goes to the lowest index.
TESSERA_HOST_DEVICE inline int closest_to(point p, const point* centers, int count) {
  const auto squared_distance = [&](int i) {
    return (p.x - centers[i].x) * (p.x - centers[i].x) + (p.y - centers[i].y) * (p.y - centers[i].y);
  };
  int closest = 0;
  for (int i = 1; i < count; ++i)
    if (squared_distance(i) < squared_distance(closest)) closest = i;
  return closest;
}

/// One rank for each GPU, or one on the CPU.
inline std::vector<tessera::device> this_machine() {
  return {tessera::list_gpus().empty() ? tessera::device::cpu() : tessera::device::all_gpus()};
}
