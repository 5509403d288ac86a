// The flags of clusterdump and seqdumper.
#include <memory>

#include <tessera/mahout.hpp>

#include "host/apps/cli/interrupt.hpp"
#include "host/apps/cli/mahout/commands.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

void declare_dump(arguments& args, mahout::dump_options& given, const std::string& input_help) {
  given.cleanup = &cleanup_on_interrupt();
  args.text({"-i,--input", "PATH", input_help, true}, given.input);
  args.text({"-o,--output", "FILE", "The file to write (default: standard output)"}, given.output);
  args.number({"-b,--substring", "N", "Cut each value to N characters"}, given.characters, 0);
}

}  // namespace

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

}  // namespace tessera::cli
