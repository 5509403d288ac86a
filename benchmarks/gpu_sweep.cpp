// Times every row of kernels/cuda/kmeans/tuning.hpp that the GPU runs, and fails unless all give the same
// labels.
//
//   gpu_sweep                                             the GPU shapes of shapes.json, on Gaussian rows
//   gpu_sweep ROWS COLUMNS TYPE K ITERATIONS [TUNING]     one shape, and one row if it is named
//   gpu_sweep FILE K ITERATIONS [TUNING]                  the same on a file's rows, from the first K of them
#include <algorithm>
#include <charconv>
#include <chrono>
#include <print>

#include <nlohmann/json.hpp>
#include <shapes.hpp>
#include <tessera/io.hpp>
#include <tessera/tessera.hpp>

#include "benchmarks/gaussian_rows.hpp"
#include "host/kmeans/fit.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
#include "kernels/cuda/kmeans/tuning.hpp"

namespace {

using namespace tessera;
namespace tuning = kernels::cuda::tuning;

struct problem {
  matrix points;
  int k;
  int iterations = 6;
};

struct outcome {
  double milliseconds;  ///< the median iteration
  std::vector<label_t> labels;
};

outcome run(const problem& task, matrix_view points, std::string_view tuned) {
  alone ranks;
  job work(resolve({device::cuda()}, nullptr), ranks);
  work.gpu_tuning = tuned;

  // Every iteration ends in a wait for the GPU. The first also holds the preparation.
  using clock = std::chrono::steady_clock;
  std::vector<double> times;
  clock::time_point last = clock::now();
  const auto note = [&](const kmeans_progress&) {
    const clock::time_point now = clock::now();
    times.push_back(std::chrono::duration<double, std::milli>(now - std::exchange(last, now)).count());
    return true;
  };
  memory_source source(points);
  kmeans_model model = fit(work, source,
                           {.initial_centers = task.points.view().slice(0, task.k),
                            .max_iterations = task.iterations,
                            .tolerance = 0,
                            .on_progress = note});
  std::ranges::sort(times);
  return {times.at((times.size() - 1) / 2), std::move(model.labels)};
}

/// Prints a line for each row of the table and one without skipping, and returns whether all agree.
bool sweep(const problem& task, std::string_view only = {}) {
  const queue on(resolve({device::cuda()}, nullptr));
  const matrix& values = task.points;
  if (task.k > values.rows())
    throw input_error(formatted("k is {}, but there are {} rows", task.k, values.rows()));
  const buffer resident =
      on.allocate<std::byte>(values.rows() * values.columns() * static_cast<index_t>(size_of(values.type())));
  on.copy(resident.data(), values.data(), resident.size());
  const matrix_view points(resident.data(), values.type(), values.rows(), values.columns());

  const tuning::screen_problem shape =
      tuning::problem_on(on.where().ordinal, task.k, static_cast<int>(values.columns()));
  const bool direct = tuning::direct_wins(shape.k, shape.columns);
  const std::string first(only.empty() ? tuning::choose_screen_row("", shape).name : only);
  std::vector<std::string> names{first};
  if (only.empty() && !direct) {
    names.push_back(first + ":never");
    for (const tuning::screen_row& row : tuning::screen_rows)
      if (row.runs_on(shape.sm) && row.name != first) names.emplace_back(row.name);
  }

  std::vector<label_t> expected;
  bool all_agree = true;
  for (const std::string& name : names) {
    const outcome found = run(task, points, name);
    if (name == first) expected = found.labels;
    const bool agrees = found.labels == expected;
    all_agree = all_agree && agrees;
    std::println("| {} x {} {}, k={} | {} | {:.4g} | {} |", values.rows(), values.columns(),
                 to_string(values.type()), task.k, direct ? "direct" : name, found.milliseconds,
                 name == first ? "-"
                 : agrees      ? "same"
                               : "DIFFERENT");
    std::fflush(stdout);
  }
  return all_agree;
}

bool sweep_target_shapes() {
  const auto shapes = nlohmann::json::parse(shapes_json);
  bool all_agree = true;
  for (const auto& each : shapes["cuda"])
    if (!each.contains("from_host"))
      all_agree &=
          sweep({gaussian_rows(parse_dtype(each["type"].get<std::string>()), each["rows"], each["columns"]),
                 each["k"]});
  return all_agree;
}

int positive(std::string_view word) {
  int value = 0;
  const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
  if (failure != std::errc{} || end != word.end() || value < 1)
    throw input_error(formatted("'{}' is not a whole number from 1 up", word));
  return value;
}

bool sweep_as_told(std::span<const std::string_view> words) {
  const bool from_file = words.size() < 5;
  const auto rest = words.subspan(from_file ? 1 : 3);
  return sweep({from_file ? read_table(words[0]).values
                          : gaussian_rows(parse_dtype(words[2]), positive(words[0]), positive(words[1])),
                positive(rest[0]), positive(rest[1])},
               rest.size() == 3 ? rest[2] : "");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  if (!words.empty() && (words.size() < 3 || words.size() > 6))
    throw input_error("usage: gpu_sweep [(ROWS COLUMNS TYPE | FILE) K ITERATIONS [TUNING]]");

  const gpu_info chip = gpu::describe(resolve({device::cuda()}, nullptr).device.ordinal);
  std::println("{} (sm_{}); the first tuning of a shape is the automatic or the named one\n", chip.name,
               chip.compute_capability);
  std::println("| shape | tuning | ms an iteration | labels |\n| --- | --- | --- | --- |");
  const bool all_agree = words.empty() ? sweep_target_shapes() : sweep_as_told(words);
  return all_agree ? 0 : 2;
} catch (const std::exception& failure) {
  std::println(stderr, "{}", failure.what());
  return 1;
}
