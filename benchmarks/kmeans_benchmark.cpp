// Times whole calls of tessera::kmeans: 20 iterations from given centers, or greedy seeding.
//
//   kmeans_benchmark DEVICE                                     the shapes of shapes.json, on Gaussian rows
//   kmeans_benchmark DEVICE lloyd|from_host|seeding POINTS CENTERS   two files; compare.py runs this
//   kmeans_benchmark DEVICE slices=B POINTS CENTERS             a problem for each of B slices of the columns
//   kmeans_benchmark DEVICE fit|minibatch POINTS CENTERS        a whole fit with default options, and as many
//   centers
//
// Google Benchmark's flags apply too.
#include <chrono>
#include <cstring>
#include <print>

#include <benchmark/benchmark.h>
#include <nlohmann/json.hpp>
#include <shapes.hpp>
#include <tessera/batched.hpp>
#include <tessera/tessera.hpp>

#include "benchmarks/gaussian_rows.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/queue.hpp"
#include "host/runtime/resolve.hpp"

namespace {

using namespace tessera;

struct inputs {
  matrix points;
  matrix_view centers;
};

/// As for the peers, rows start in the device's memory and labels end there.
matrix_view on_device(const queue& on, matrix_view points, buffer& room) {
  if (!on.where().is_cuda()) return points;
  room =
      on.allocate<std::byte>(points.rows() * points.columns() * static_cast<index_t>(size_of(points.type())));
  on.copy(room.data(), points.data(), room.size());
  return {room.data(), points.type(), points.rows(), points.columns()};
}

void time_batched(benchmark::State& state, device where, index_t slices, const inputs& data) {
  const queue on(resolve({where}, nullptr));
  buffer resident;
  std::vector<kmeans_problem> problems = column_slices(on_device(on, data.points, resident), slices);
  const std::vector<kmeans_problem> starts = column_slices(data.centers, slices);
  const index_t rows = data.points.rows();
  const buffer labels = on.allocate<label_t>(slices * rows);
  for (index_t i = 0; i < slices; ++i) {
    problems[i].initial_centers = starts[i].points;
    problems[i].labels_out = {labels.as<label_t>() + i * rows, static_cast<std::size_t>(rows)};
  }
  kmeans_batched(problems, {.max_iterations = 2}, {on.where()});

  while (state.KeepRunning()) {
    const auto start = std::chrono::steady_clock::now();
    const std::vector<kmeans_model> models =
        kmeans_batched(problems, {.max_iterations = 20, .tolerance = 0}, {on.where()});
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    double steps = 0;
    double inertia = 0;
    for (const kmeans_model& model : models) {
      steps += model.iterations;
      inertia += model.inertia;
    }
    state.counters["steps"] = steps / static_cast<double>(slices);
    state.counters["inertia"] = inertia;
  }
}

void time_kmeans(benchmark::State& state, device where, const std::string& mode, const inputs& data) {
  if (constexpr std::string_view prefix = "slices="; mode.starts_with(prefix))
    return time_batched(state, where, std::strtol(&mode[prefix.size()], nullptr, 10), data);
  const queue on(resolve({where}, nullptr));
  kmeans_options options{.initial_centers = data.centers, .max_iterations = 20, .tolerance = 0};
  if (mode == "seeding") options = {.k = data.centers.rows(), .max_iterations = 20, .tolerance = 0};
  if (mode == "fit") options = {.k = data.centers.rows()};
  if (mode == "minibatch") options = {.k = data.centers.rows(), .method = method::minibatch};

  buffer resident;
  const matrix_view points = mode == "from_host" ? data.points.view() : on_device(on, data.points, resident);
  const buffer labels = on.allocate<label_t>(points.rows());
  options.labels_out = {labels.as<label_t>(), static_cast<std::size_t>(points.rows())};

  kmeans_options warm_up = options;
  if (mode == "seeding") warm_up.initial_centers = data.centers;
  warm_up.max_iterations = 2;
  warm_up.on_progress = [&](const kmeans_progress& progress) {
    state.counters["rechecked"] =
        static_cast<double>(progress.rechecked) / static_cast<double>(points.rows());
    return true;
  };
  kmeans(points, warm_up, {on.where()});

  while (state.KeepRunning()) {
    const kmeans_model model = kmeans(points, options, {on.where()});
    state.SetIterationTime(model.seed_seconds + (mode == "seeding" ? 0 : model.iterate_seconds));
    state.counters["steps"] = model.iterations;
    state.counters["inertia"] = model.inertia;
  }
}

template <class Run>
void add(const std::string& name, const Run& run) {
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMillisecond);
}

void add_target_shapes(device where) {
  const auto shapes = nlohmann::json::parse(shapes_json);
  for (const auto& shape : shapes[where.is_cuda() ? "cuda" : "cpu"]) {
    const index_t rows = shape["rows"];
    const index_t columns = shape["columns"];
    const index_t k = shape["k"];
    const std::string type = shape["type"];
    const std::string mode = shape.contains("seeding")     ? "seeding"
                             : shape.contains("from_host") ? "from_host"
                                                           : "lloyd";
    add(formatted("{}/{}x{}/{}/k={}", mode, rows, columns, type, k), [=](benchmark::State& state) {
      const matrix points = gaussian_rows(parse_dtype(type), rows, columns);
      time_kmeans(state, where, mode, {points, points.view().slice(0, k)});
    });
  }
}

/// A copy, because a mapped file has small pages and the peers' arrays have huge ones.
matrix read_into_memory(const std::string& path) {
  const matrix mapped = read_table(path).values;
  matrix copy(mapped.type(), mapped.rows(), mapped.columns());
  std::memcpy(copy.data(), mapped.data(), mapped.rows() * mapped.columns() * size_of(mapped.type()));
  return copy;
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 1 && arguments.size() != 4)
    throw input_error(
        "usage: kmeans_benchmark DEVICE [lloyd|from_host|seeding|fit|minibatch|slices=B POINTS CENTERS]");

  const device where = resolve({parse_device(arguments[0])}, nullptr).device;
  if (arguments.size() == 1) {
    add_target_shapes(where);
  } else {
    add(arguments[1], [where, mode = arguments[1], points = read_into_memory(arguments[2]),
                       centers = read_into_memory(arguments[3])](benchmark::State& state) {
      time_kmeans(state, where, mode, {points, centers});
    });
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const tessera::error& failure) {
  std::println(stderr, "{}", failure.what());
  return 1;
}
