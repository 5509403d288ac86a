// Strong and weak scaling of k-means over 1, 2, 4, ... of the launched processes, on Gaussian float32 rows.
//
//   mpirun -n P scaling_benchmark [ROWS [COLUMNS [K [ITERATIONS [DEVICE [THREADS]]]]]]
#include <algorithm>
#include <chrono>
#include <print>
#include <thread>

#include <tessera/array/array.hpp>
#include <tessera/mpi.hpp>

#include "host/runtime/index_range.hpp"
#include "kernels/common/random.hpp"

namespace {

using namespace tessera;
using clock = std::chrono::steady_clock;

struct settings {
  index_t rows;
  index_t columns;
  index_t k;
  int iterations;
  execution how;
};

/// Of an iteration, without the first, which also builds the sums.
struct cost {
  double seconds;
  double traffic_seconds;
  index_t collectives;
  index_t bytes;
};

/// A sum of four uniform draws, and the same for any number of ranks.
array<float> make_rows(index_range rows, index_t columns, const execution& how) {
  std::vector<float> values(rows.count * columns);
  for (index_t i = 0; i < std::ssize(values); ++i) {
    const std::uint64_t bits = kernels::random_stream{1}.bits(rows.first * columns + i);
    for (int shift = 0; shift < 64; shift += 16)
      values[i] += static_cast<float>(bits >> shift & 0xffff) / 32768 - 1;
  }
  return array<float>::from(values, {rows.count, columns}, how);
}

cost run_once(const rank_group& ranks, matrix_view rows, matrix_view start, int iterations) {
  struct moment {
    clock::time_point time;
    traffic used;
  };
  std::vector<moment> ends;
  const auto note = [&](const kmeans_progress& progress) {
    if (progress.at == kmeans_progress::stage::iterating && progress.done > std::ssize(ends))
      ends.push_back({clock::now(), ranks.traffic()});
    return true;
  };
  kmeans(ranks, rows,
         {.initial_centers = start, .max_iterations = iterations + 1, .tolerance = 0, .on_progress = note});
  const index_t count = std::ssize(ends) - 1;
  if (count < 1) throw input_error("the rows converge at once; take more of them");
  const auto& [first, last] = std::pair(ends.front(), ends.back());
  return {std::chrono::duration<double>(last.time - first.time).count() / static_cast<double>(count),
          (last.used.seconds - first.used.seconds) / static_cast<double>(count),
          (last.used.collectives - first.used.collectives) / count,
          (last.used.bytes - first.used.bytes) / count};
}

/// The median of five runs. Timing the collectives stalls a GPU, so their share comes from one more.
cost measure(const rank_group& ranks, index_t total_rows, const settings& given) {
  const array<float> rows =
      make_rows(index_range::of(total_rows, ranks.rank(), ranks.size()), given.columns, ranks.how());
  const array<float> start = make_rows({0, given.k}, given.columns, {.device = device::cpu()});
  std::vector<cost> runs(5);
  for (cost& run : runs) run = run_once(ranks, rows.as_matrix(), start.as_matrix(), given.iterations);
  std::ranges::sort(runs, {}, &cost::seconds);
  ranks.time_traffic(true);
  const cost split = run_once(ranks, rows.as_matrix(), start.as_matrix(), given.iterations);
  ranks.time_traffic(false);
  runs[2].traffic_seconds = runs[2].seconds * split.traffic_seconds / split.seconds;
  return runs[2];
}

/// MPI's own barrier would spin on the cores that are being measured.
void sleep_until_all_arrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE))
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void run(const settings& given) {
  const rank_group world = join_mpi(MPI_COMM_WORLD, given.how);
  if (world.rank() == 0)
    std::print(
        "{} columns, k = {}; rank 0 on {} with {} threads; milliseconds an iteration\n"
        "scaling ranks          rows    total  computing  communication  efficiency  collectives      "
        "bytes\n",
        given.columns, given.k, to_string(world.how().device), world.how().threads);
  double alone = 0;
  for (int size = 1; size <= world.size();
       size = size < world.size() ? std::min(2 * size, world.size()) : size + 1) {
    MPI_Comm some = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world.rank() < size ? 0 : MPI_UNDEFINED, 0, &some);
    if (some != MPI_COMM_NULL) {
      const rank_group ranks = join_mpi(some, world.how());
      for (const bool weak : {false, true}) {
        if (weak && size == 1) break;
        const index_t rows = weak ? given.rows * size : given.rows;
        const cost each = measure(ranks, rows, given);
        if (size == 1) alone = each.seconds;
        if (ranks.rank() == 0)
          std::println("{:7} {:5} {:13} {:8.3f} {:10.3f} {:14.3f} {:10.0f}% {:12} {:10}",
                       weak ? "weak" : "strong", size, rows, 1e3 * each.seconds,
                       1e3 * (each.seconds - each.traffic_seconds), 1e3 * each.traffic_seconds,
                       100 * alone / each.seconds / (weak ? 1 : size), each.collectives, each.bytes);
      }
      MPI_Comm_free(&some);
    }
    sleep_until_all_arrive();
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    const auto word = [&](int place, const char* otherwise) {
      return place < argc ? argv[place] : otherwise;
    };
    run({std::stoll(word(1, "1000000")),
         std::stoll(word(2, "128")),
         std::stoll(word(3, "1024")),
         std::stoi(word(4, "20")),
         {.device = parse_device(word(5, "auto")), .threads = std::stoi(word(6, "0"))}});
  } catch (const std::exception& problem) {
    std::println(stderr, "scaling_benchmark: {}", problem.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
