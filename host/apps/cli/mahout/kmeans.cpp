#include <strings.h>
#include <sys/resource.h>

#include <memory>
#include <random>

#include "host/apps/cli/blame.hpp"
#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/mahout/commands.hpp"
#include "host/apps/cli/mahout/run_folder.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/mahout/iterate.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera::cli {
namespace {

struct settings {
  std::string input;
  run_layout layout;
  std::int32_t k = 0;
  std::int64_t random_seed = std::random_device{}();
  std::optional<mahout::measure> measure;
  int max_iterations = 0;
  bool clustering = false;
  double outlier_threshold = 0;
  execution how;
};

/// Each part file stays open, and the usual soft limit is 1,024.
void allow_many_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

mahout::seeds starting_clusters(const settings& given, const mahout::points& input) {
  if (given.k > 0)
    return mahout::draw_seeds(input, given.k, given.random_seed, given.measure.value_or(mahout::measure()));
  return {.clusters = mahout::read_initial_clusters(given.layout.clusters, input.shape().columns)};
}

/// The library counts rows over all files.
input_error blame_part(const input_error& problem, const settings& given, const mahout::points& input) {
  const refusal parts(problem);
  if (parts.argument == "initial centers")
    return input_error(formatted("{}: {}", given.layout.clusters, problem.what()));
  if (parts.argument != "points" || !parts.row) return problem;
  const mahout::points::part& part = input.part_of(*parts.row);
  return parts.at(formatted("{}: row {}{}", part.file->name(), *parts.row - part.first,
                            parts.column ? formatted(", column {}", *parts.column) : ""));
}

void cluster(const settings& given, mahout::points& input, run_folder& folder) {
  const execution how = beside(input.resident_bytes(), given.how);
  const bool sequential = given.layout.sequential;
  const index_t parts = std::ssize(input.parts());
  const mahout::seeds start = starting_clusters(given, input);
  const mahout::measure measure(start.clusters.front().measure_class);

  std::vector<mahout::cluster> clusters = start.clusters;
  const mahout::iteration_rules rules{.measure = measure,
                                      .convergence_delta = given.layout.convergence_delta,
                                      .max_iterations = given.max_iterations,
                                      .tasks = sequential ? 1 : static_cast<int>(parts)};
  mahout::iterate(input, clusters, rules, how, [&](int iteration, bool last) {
    if (iteration == 1) folder.begin(start);  // only now is the input known to be good
    folder.write_iteration(iteration, last, clusters);
  });

  if (given.clustering)
    folder.write_points(parts, [&](const mahout::point_sink& take) {
      mahout::classify(input, clusters, {measure, given.outlier_threshold, sequential}, how, take);
    });
  if (given.measure.value_or(measure) != measure)
    report(formatted("-dm applies only with -k, as in Mahout; the clusters in {} have {}",
                     given.layout.clusters, measure.class_name()));
}

void run(settings given) {
  given.layout.draws_seeds = given.k > 0;
  given.how = take_place(given.how);  // a missing GPU should not wait for the reading
  run_folder folder(given.layout, given.input);
  allow_many_files();
  mahout::points input(given.input, given.how);
  try {
    cluster(given, input, folder);
  } catch (const input_error& problem) {
    throw blame_part(problem, given, input);
  }
}

}  // namespace

action mahout_kmeans_command(arguments& args) {
  const auto given = std::make_shared<settings>();
  run_layout& layout = given->layout;
  args.text({"-i,--input", "PATH", "A SequenceFile of vectors, or a folder of them", true}, given->input);
  args.text({"-o,--output", "DIR", "The folder for clusters-N and clusteredPoints", true}, layout.output);
  args.text({"-c,--clusters", "DIR", "The starting clusters; with -k, the folder for the seeds", true},
            layout.clusters);
  args.number({"-k,--numClusters", "K", "Draw K rows as starting clusters"}, given->k, 1);
  args.number({"--randomSeed", "S", "(-rs) The seed for -k (default: a new one each run)"},
              given->random_seed, std::numeric_limits<std::int64_t>::min());
  args.option({"--distanceMeasure", "CLASS",
               "(-dm) With -k: SquaredEuclidean (default), Euclidean, Manhattan, Chebyshev, Minkowski, "
               "Cosine or Tanimoto, or the full name of its class"},
              [given](const std::string& name) { given->measure.emplace(name); });
  args.number({"--convergenceDelta", "D", "(-cd) Stop once no center moves farther (default: 0.5)"},
              layout.convergence_delta, std::numeric_limits<double>::lowest());
  args.number({"-x,--maxIter", "N", "The most iterations", true}, given->max_iterations, 1);
  args.flag("--overwrite", "(-ow) Replace an earlier run's results", [&layout] { layout.overwrite = true; });
  args.flag("--clustering", "(-cl) Label the rows, in clusteredPoints",
            [given] { given->clustering = true; });
  args.option({"--method", "NAME", "(-xm) Whose results to give: mapreduce (default) or sequential"},
              [&layout](const std::string& name) {
                layout.sequential = strcasecmp(name.c_str(), "sequential") == 0;
                if (!layout.sequential && strcasecmp(name.c_str(), "mapreduce") != 0)
                  throw usage_error(formatted("'{}' is not mapreduce or sequential", name));
              });
  args.number({"--outlierThreshold", "T", "With -cl, leave out rows whose share in their cluster is lower"},
              given->outlier_threshold, std::numeric_limits<double>::lowest());
  for (const char* name : {"--tempDir", "--startPhase", "--endPhase"})
    args.option({name, "TEXT", "Ignored, as in Mahout"}, [](const std::string&) {});
  declare_execution(args, given->how);
  return [given] { run(*given); };
}

}  // namespace tessera::cli
