// The flags of Mahout's kmeans, clusterdump and seqdumper.
#include <strings.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <random>

#include <tessera/mahout.hpp>

#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/interrupt.hpp"
#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

struct job_settings {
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

void run_job(const mahout::job_options& job, const execution& how) try {
  allow_many_files();
  const std::string used = mahout::run_kmeans(job, take_place(how)).distance_measure;
  if (!job.distance_measure.empty() && job.distance_measure != used)
    report(
        formatted("-dm applies only with -k, as in Mahout; the clusters in {} have {}", job.clusters, used));
} catch (const input_error& problem) {
  throw input_error(problem.text(as_mahout_flag));
}

action mahout_kmeans_command(arguments& args) {
  const auto given = std::make_shared<job_settings>();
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
  return [given] { run_job(given->job, given->how); };
}

void declare_dump(arguments& args, mahout::dump_options& given, const std::string& input_help) {
  given.cleanup = &cleanup_on_interrupt();
  args.text({"-i,--input", "PATH", input_help, true}, given.input);
  args.text({"-o,--output", "FILE", "The file to write (default: standard output)"}, given.output);
  args.number({"-b,--substring", "N", "Cut each value to N characters"}, given.characters, 0);
}

action seqdumper_command(arguments& args) {
  const auto given = std::make_shared<mahout::seqdumper_options>();
  declare_dump(args, *given, "A SequenceFile, or a folder of them");
  args.number({"-n,--numItems", "N", "Print at most N records of each file"}, given->records, 0);
  args.flag("-c,--count", "Only count the records", [given] { given->count_only = true; });
  args.flag("--facets", "(-fa) Count the records of each key", [given] { given->facets = true; });
  args.flag("-q,--quiet", "Print the records alone", [given] { given->quiet = true; });
  return [given] { mahout::seqdumper(*given); };
}

action clusterdump_command(arguments& args) {
  const auto given = std::make_shared<mahout::clusterdump_options>();
  declare_dump(args, *given, "A clusters-N folder");
  args.text({"-p,--pointsDir", "DIR", "A clusteredPoints folder, to list each cluster's rows"},
            given->points);
  args.number({"--samplePoints", "N", "(-sp) List at most N rows of each cluster"}, given->sample, 0);
  args.option({"--outputFormat", "NAME", "(-of) TEXT (default) or CSV"}, [given](const std::string& name) {
    if (name != "TEXT" && name != "CSV") throw usage_error(formatted("'{}' is neither TEXT nor CSV", name));
    given->csv = name == "CSV";
  });
  args.option({"--distanceMeasure", "CLASS", "(-dm) Ignored, as in Mahout without --evaluate"},
              [](const std::string&) {});
  return [given] { mahout::clusterdump(*given); };
}

constexpr auto mahout_commands = std::to_array<command>({
    {"kmeans", "Cluster SequenceFiles of vectors", mahout_kmeans_command},
    {"clusterdump", "Print a folder of clusters", clusterdump_command},
    {"seqdumper", "Print the records of SequenceFiles", seqdumper_command},
});

using spelling = std::pair<std::string_view, std::string_view>;

/// The parser cannot read Mahout's flags of one dash and several letters, nor Hadoop's -D.
constexpr auto spellings = std::to_array<spelling>({
    {"-cd", "--convergenceDelta"},
    {"-cl", "--clustering"},
    {"-dm", "--distanceMeasure"},
    {"-fa", "--facets"},
    {"-of", "--outputFormat"},
    {"-outlierThreshold", "--outlierThreshold"},
    {"-ow", "--overwrite"},
    {"-rs", "--randomSeed"},
    {"-sp", "--samplePoints"},
    {"-xm", "--method"},
    {"-Dmapred.input.dir", "--input"},
    {"-Dmapred.output.dir", "--output"},
});

/// The result is empty for a property that only tunes Hadoop.
std::string respelled(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  if (const auto known = std::ranges::find(spellings, name, &spelling::first); known != spellings.end())
    return std::string(known->second) + word.substr(name.size());
  if (word.starts_with("-D") && name != word) return {};
  // The parser would take -conf for -c onf.
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  if (word.size() > 2 && word[0] == '-' && is_letter(word[1]) && is_letter(word[2]))
    throw usage_error(formatted("{}: there is no such option; see --help", word));
  return word;
}

void run_mahout(const std::vector<std::string>& given) {
  std::vector<std::string> words{"mahout"};
  for (auto at = given.begin(); at != given.end(); ++at) {
    const std::string word = *at == "-D" && at + 1 != given.end() ? "-D" + *++at : *at;
    if (std::string known = respelled(word); !known.empty() || word.empty())
      words.push_back(std::move(known));
  }
  std::vector<const char*> argv(words.size());
  std::ranges::transform(words, argv.begin(), &std::string::c_str);
  parse_command_line(static_cast<int>(argv.size()), argv.data(), mahout_commands, "tessera mahout",
                     "Mahout's commands, with its flags and files.")();
}

}  // namespace

action mahout_command(arguments& args) {
  const auto given = std::make_shared<std::vector<std::string>>();
  args.rest(*given);
  return [given] { run_mahout(*given); };
}

}  // namespace tessera::cli
