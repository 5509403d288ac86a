// All of Thrill's k-means tutorial: ten iterations of map and reduce by key.
//
//   thrill_tutorial [POINTS [OUTPUT]]
//
// POINTS has a line "x y" for each point; without it there are 100 random ones. OUTPUT gets the centers.
#include <fstream>
#include <iomanip>
#include <iostream>

#include <tessera/io.hpp>

#include "point.hpp"

using tessera::sharded;

struct cluster_sum {
  int cluster;
  point sum;
  tessera::index_t count;
};

sharded<point> read_points(const tessera::rank_group& ranks, const std::string& path) {
  const tessera::matrix table = tessera::read_table(path, {.type = tessera::dtype::float64}).values;
  if (table.columns() != 2) throw tessera::input_error(path + ": each line must hold two numbers");
  const std::span lines(static_cast<const point*>(table.data()), table.rows());
  return sharded<point>::split(ranks, tessera::array<point>::from(lines, {table.rows()}));
}

/// As in the tutorial, a cluster without points disappears.
sharded<point> iterate(const sharded<point>& points, const sharded<point>& old_centers) {
  const tessera::array<point> gathered = old_centers.all_gather();
  const point* centers = gathered.data();
  const auto count = static_cast<int>(gathered.size());
  const auto closest = map(
      points, [=] TESSERA_HOST_DEVICE(point p) { return cluster_sum{closest_to(p, centers, count), p, 1}; });
  const auto sums = reduce_by_key(
      closest, [] TESSERA_HOST_DEVICE(cluster_sum each) { return each.cluster; },
      [] TESSERA_HOST_DEVICE(cluster_sum a, cluster_sum b) {
        return cluster_sum{a.cluster, {a.sum.x + b.sum.x, a.sum.y + b.sum.y}, a.count + b.count};
      });
  return map(sums, [] TESSERA_HOST_DEVICE(cluster_sum each) {
    return point{each.sum.x / static_cast<double>(each.count), each.sum.y / static_cast<double>(each.count)};
  });
}

void write_points(const std::vector<point>& points, const std::string& path) {
  std::ofstream file(path);
  for (const point p : points) file << std::fixed << std::setprecision(6) << p.x << ' ' << p.y << '\n';
  if (!file.flush()) throw tessera::file_error(path + ": cannot write");
}

int main(int argc, char** argv) try {
  tessera::run_on_each(this_machine(), [&](const tessera::rank_group& ranks) {
    const sharded<point> points =
        argc > 1 ? read_points(ranks, argv[1]) : generate(ranks, 100, random_point());
    if (argc == 1) print(points, "points", std::cout);

    sharded<point> centers = points.sample(10);
    for (int iteration = 0; iteration < 10; ++iteration) {
      centers = iterate(points, centers);
      if (argc == 1) print(centers, "new_centers", std::cout);
    }

    if (argc <= 2) return print(centers, "final centers", std::cout);
    const std::vector<point> result = centers.to_vector();
    if (ranks.rank() == 0) write_points(result, argv[2]);
  });
} catch (const tessera::error& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
