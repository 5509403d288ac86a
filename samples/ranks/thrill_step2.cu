// Step 2 of Thrill's k-means tutorial: each of 100 points finds the closest of 10 sampled centers.
#include <iostream>

#include "point.hpp"

struct closest_center {
  int cluster;
  point center;

  friend std::ostream& operator<<(std::ostream& out, const closest_center& found) {
    return out << '(' << found.cluster << ':' << found.center << ')';
  }
};

void process(const tessera::rank_group& ranks) {
  const auto points = tessera::generate(ranks, 100, random_point());
  print(points, "points", std::cout);

  const tessera::array<point> gathered = points.sample(10).all_gather();
  const point* centers = gathered.data();
  const auto closest = map(points, [centers] TESSERA_HOST_DEVICE(point p) {
    const int cluster = closest_to(p, centers, 10);
    return closest_center{cluster, centers[cluster]};
  });
  print(closest, "closest", std::cout);
}

int main() { tessera::run_on_each(this_machine(), process); }
