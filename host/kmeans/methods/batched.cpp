// Each problem goes through `fit` as it would alone. Only the way that they share the device differs.
#include <tessera/batched.hpp>
#include <tessera/error.hpp>

#include "host/kmeans/fit.hpp"
#include "host/kmeans/options.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/free_memory.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {
namespace {

/// More problems than this at a time would save a GPU few launches.
constexpr int most_batched_problems = 256;

void check_shared_options(const kmeans_options& options) {
  const auto refuse_if = [](bool given, const char* name, const char* cause) {
    if (given) refuse({errc::bad_option, name}, cause);
  };
  constexpr const char* own = "each problem of a batch has its own, in its kmeans_problem";
  refuse_if(has_initial_centers(options), "initial_centers", own);
  refuse_if(!options.weights.empty(), "weights", own);
  refuse_if(!options.labels_out.empty(), "labels_out", own);
  constexpr const char* single = "this follows a single problem, so a batch cannot take it";
  refuse_if(!options.checkpoint.path.empty() || options.checkpoint.resume, "checkpoint", single);
  refuse_if(static_cast<bool>(options.on_labels), "on_labels", single);
  refuse_if(static_cast<bool>(options.on_progress), "on_progress", single);
}

index_t slice_size(index_t whole, index_t count, std::string_view what) {
  if (count < 1 || whole < count || whole % count != 0)
    refuse({.argument = "points"}, formatted("{} {} cannot be cut into {} equal slices", whole, what, count));
  return whole / count;
}

/// Well above what a problem takes when nothing is streamed: its rows in each of their forms, and its
/// centers.
double ample_bytes(const kmeans_problem& problem, const kmeans_options& options) {
  const auto k = static_cast<double>(std::max({options.k, options.last_k, problem.initial_centers.rows()}));
  const auto rows = static_cast<double>(problem.points.rows());
  const auto width = static_cast<double>(problem.points.columns() + 64);
  return (48 * rows + 512 * k + 4096) * width + (2 << 20);
}

error_place within_problem(index_t number, error_place place) {
  place.text = formatted("problem {}{}", number, place.text.parts().empty() ? "" : ": ") + place.text;
  return place;
}

class batch {
 public:
  batch(std::span<const kmeans_problem> problems, const kmeans_options& options, const execution& how)
      : problems_(problems),
        options_(options),
        how_(resolve(how, problems.front().points.data())),
        models_(problems.size()) {}

  std::vector<kmeans_model> run() && {
    if (how_.device.is_cuda())
      run_on_gpu();
    else
      run_on_cpu();
    return std::move(models_);
  }

 private:
  /// How many problems can run at a time, up to `most`. Leaves each its share of the memory.
  int share_memory(int most) {
    double largest = 0;
    for (const kmeans_problem& problem : problems_)
      largest = std::max(largest, ample_bytes(problem, options_));
    const index_t budget = memory_budget(how_.device, how_.memory, how_.allocator);
    const auto at_once = static_cast<int>(
        std::clamp<double>(static_cast<double>(budget) / largest, 1,
                           static_cast<double>(std::min<index_t>(most, std::ssize(problems_)))));
    if (at_once > 1) how_.memory = budget / at_once;
    return at_once;
  }

  void run_on_cpu() {
    // Where most threads would stay idle, the problems take turns with all of them.
    const execution whole = how_;
    int at_once = share_memory(how_.threads);
    if (2 * at_once > how_.threads) {
      how_.threads = 1;
    } else {
      at_once = 1;
      how_ = whole;
    }

    parallel_for(at_once, std::ssize(problems_), 1, [&](index_t number, index_t) { solve(number); });
  }

  void run_on_gpu() {
    const int at_once = share_memory(most_batched_problems);
    kernels::run_batched(queue(how_), std::ssize(problems_), at_once, [&](index_t number) { solve(number); });
  }

  void solve(index_t number) try {
    const kmeans_problem& problem = problems_[number];
    kmeans_options options = options_;
    options.initial_centers = problem.initial_centers;
    options.labels_out = problem.labels_out;
    memory_source source(problem.points, problem.weights);
    alone ranks;
    models_[number] = fit(job(how_, ranks), source, options);
  } catch (const input_error& refusal) {
    throw input_error(within_problem(number, refusal.place()), refusal.cause());
  } catch (const memory_error& refusal) {
    throw memory_error(within_problem(number, refusal.place()), refusal.cause());
  }

  std::span<const kmeans_problem> problems_;
  const kmeans_options& options_;
  execution how_;
  std::vector<kmeans_model> models_;
};

}  // namespace

std::vector<kmeans_problem> column_slices(matrix_view points, index_t count) {
  const index_t columns = slice_size(points.columns(), count, "columns");
  std::vector<kmeans_problem> problems;
  for (index_t first = 0; first < points.columns(); first += columns)
    problems.push_back({{static_cast<const std::byte*>(points.data()) + first * size_of(points.type()),
                         points.type(), points.rows(), columns, points.stride()}});
  return problems;
}

std::vector<kmeans_problem> row_slices(matrix_view points, index_t count) {
  const index_t rows = slice_size(points.rows(), count, "rows");
  std::vector<kmeans_problem> problems;
  for (index_t first = 0; first < points.rows(); first += rows)
    problems.push_back({points.slice(first, rows)});
  return problems;
}

std::vector<kmeans_model> kmeans_batched(std::span<const kmeans_problem> problems,
                                         const kmeans_options& options, const execution& how) {
  const default_float_mode mode;
  check_shared_options(options);
  if (problems.empty()) return {};
  return batch(problems, options, how).run();
}

}  // namespace tessera
