#include <strings.h>
#include <sys/resource.h>

#include <memory>
#include <random>

#include <tessera/mahout.hpp>

#include "host/apps/cli/interrupt.hpp"
#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/mahout/commands.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

struct settings {
  mahout::job_options job{.random_seed = std::random_device{}(), .cleanup = &cleanup_on_interrupt()};
  execution how;
};

/// Each part file stays open, and the usual soft limit is 1,024.
void allow_many_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string as_mahout_flag(const option_name& option) {
  if (option.name == "overwrite") return "-ow";
  const bool has_letter = option.name == "output" || option.name == "clusters" || option.name == "k";
  return has_letter ? formatted("-{}", option.name.front()) : as_flag(option);
}

void run(const mahout::job_options& job, const execution& how) try {
  allow_many_files();
  const std::string used = mahout::run_kmeans(job, take_place(how)).distance_measure;
  if (!job.distance_measure.empty() && job.distance_measure != used)
    report(
        formatted("-dm applies only with -k, as in Mahout; the clusters in {} have {}", job.clusters, used));
} catch (const input_error& problem) {
  throw input_error(problem.text(as_mahout_flag));
}

}  // namespace

action mahout_kmeans_command(arguments& args) {
  const auto given = std::make_shared<settings>();
  mahout::job_options& job = given->job;
  args.text({"-i,--input", "PATH", "A SequenceFile of vectors, or a folder of them", true}, job.input);
  args.text({"-o,--output", "DIR", "The folder for clusters-N and clusteredPoints", true}, job.output);
  args.text({"-c,--clusters", "DIR", "The starting clusters; with -k, the folder for the seeds", true},
            job.clusters);
  args.number({"-k,--numClusters", "K", "Draw K rows as starting clusters"}, job.k, 1);
  args.number({"--randomSeed", "S", "(-rs) The seed for -k (default: a new one each run)"}, job.random_seed,
              std::numeric_limits<std::int64_t>::min());
  args.option({"--distanceMeasure", "CLASS",
               "(-dm) With -k: SquaredEuclidean (default), Euclidean, Manhattan, Chebyshev, Minkowski, "
               "Cosine or Tanimoto, or the full name of its class"},
              [&job](const std::string& name) { job.distance_measure = mahout::measure_class(name); });
  args.number({"--convergenceDelta", "D", "(-cd) Stop once no center moves farther (default: 0.5)"},
              job.convergence_delta, std::numeric_limits<double>::lowest());
  args.number({"-x,--maxIter", "N", "The most iterations", true}, job.max_iterations, 1);
  args.flag("--overwrite", "(-ow) Replace an earlier run's results", [&job] { job.overwrite = true; });
  args.flag("--clustering", "(-cl) Label the rows, in clusteredPoints", [&job] { job.clustering = true; });
  args.option({"--method", "NAME", "(-xm) Whose results to give: mapreduce (default) or sequential"},
              [&job](const std::string& name) {
                job.sequential = strcasecmp(name.c_str(), "sequential") == 0;
                if (!job.sequential && strcasecmp(name.c_str(), "mapreduce") != 0)
                  throw usage_error(formatted("'{}' is not mapreduce or sequential", name));
              });
  args.number({"--outlierThreshold", "T", "With -cl, leave out rows whose share in their cluster is lower"},
              job.outlier_threshold, std::numeric_limits<double>::lowest());
  for (const char* name : {"--tempDir", "--startPhase", "--endPhase"})
    args.option({name, "TEXT", "Ignored, as in Mahout"}, [](const std::string&) {});
  declare_execution(args, given->how);
  return [given] { run(given->job, given->how); };
}

}  // namespace tessera::cli
