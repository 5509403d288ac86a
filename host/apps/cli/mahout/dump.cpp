// clusterdump and seqdumper.
#include <cerrno>
#include <cstdio>
#include <map>
#include <memory>

#include "host/apps/cli/mahout/commands.hpp"
#include "host/apps/cli/outputs.hpp"
#include "host/io/formats/sequence/open.hpp"
#include "host/io/formats/sequence/reader.hpp"
#include "host/io/table/parts.hpp"
#include "host/mahout/clusters.hpp"
#include "host/mahout/text.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

namespace fs = std::filesystem;
namespace sequence = io::sequence;

constexpr index_t unlimited = std::numeric_limits<index_t>::max();

struct dump_settings {
  std::string input;
  std::string output;
  index_t characters = unlimited;
};

using text_sink = std::function<void(std::string_view)>;

/// Gives `print` the file `output`, or standard output if that is empty.
void print_to(const std::string& output, const std::vector<fs::path>& inputs,
              const std::function<void(const text_sink&)>& print) {
  if (output.empty())
    return print([](std::string_view text) {
      if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size())
        throw file_error(formatted("standard output: {}", std::strerror(errno)));
    });
  outputs result({output}, std::vector<std::string>(inputs.begin(), inputs.end()));
  io::output_file& file = result.open(output);
  print([&](std::string_view text) { file.write(text); });
  result.commit();
}

void declare_dump(arguments& args, dump_settings& given, const std::string& input_help) {
  args.text({"-i,--input", "PATH", input_help, true}, given.input);
  args.text({"-o,--output", "FILE", "The file to write (default: standard output)"}, given.output);
  args.number({"-b,--substring", "N", "Cut each value to N characters"}, given.characters, 0);
}

struct seqdumper_settings : dump_settings {
  index_t items = unlimited;
  bool count_only = false;
  bool facets = false;
  bool quiet = false;
};

void dump_records(const fs::path& path, const seqdumper_settings& given, const text_sink& print) {
  sequence::record_reader reader(sequence::open_shared(path));
  const sequence::header& head = reader.head();
  const index_t most = given.count_only ? unlimited : given.items;
  if (!given.quiet) {
    print(formatted("Input Path: {}\nKey class: class {} Value Class: class {}\n", path.string(),
                    head.key_class, head.value_class));
    if (most != unlimited) print(formatted("Max Items to dump: {}\n", most));
  }

  std::map<std::string, index_t> facets;
  const auto dump = [&](const sequence::record& next) {
    if (given.facets) ++facets[mahout::to_text(head.key_class, next.key)];
    if (given.count_only) return;
    print(
        formatted("Key: {}: Value: {}\n", mahout::to_text(head.key_class, next.key),
                  mahout::first_characters(mahout::to_text(head.value_class, next.value), given.characters)));
  };
  index_t count = 0;
  while (count < most && reader.next(dump)) ++count;

  if (given.count_only || !given.quiet) print(formatted("Count: {}\n", count));
  if (given.facets) print("-----Facets---\nKey\t\tCount\n");
  for (const auto& [key, times] : facets) print(formatted("{}\t\t{}\n", key, times));
}

void seqdumper(const seqdumper_settings& given) {
  const std::vector<fs::path> files = io::list_parts({given.input}, io::part_order::bytes);
  print_to(given.output, files, [&](const text_sink& print) {
    for (const fs::path& file : files) dump_records(file, given, print);
  });
}

struct clusterdump_settings : dump_settings {
  std::string points;
  index_t sample = unlimited;
  bool csv = false;
};

struct members {
  index_t count = 0;
  std::string text;
};

/// A comma and the row's name, quoted if it would be read as more than one cell.
std::string name_cell(const mahout::clustered_point& point) {
  const std::string name = mahout::name_text(point);
  if (name.find_first_of(",\"\r\n") == std::string::npos) return formatted(",{}", name);
  std::string cell = ",\"";
  for (const char next : name) cell.append(next == '"' ? 2 : 1, next);
  return cell + '"';
}

std::map<std::int32_t, members> read_members(const std::vector<fs::path>& files,
                                             const clusterdump_settings& given) {
  std::map<std::int32_t, members> found;
  for (const fs::path& file : files) {
    sequence::record_reader reader(sequence::open_shared(file));
    if (reader.head().key_class != sequence::int_class || reader.head().value_class != mahout::point_class)
      reader.refuse("the records are not those of clusteredPoints");
    reader.for_each([&](const sequence::record& next) {
      members& listed = found[sequence::decoder(next.key).number<std::int32_t>()];
      if (listed.count++ >= given.sample) return;
      const mahout::clustered_point point = mahout::decode_point(next.value);
      listed.text += given.csv ? name_cell(point) : formatted("\t{}\n", mahout::member_text(point));
    });
  }
  return found;
}

void clusterdump(const clusterdump_settings& given) {
  const std::vector<mahout::cluster> clusters = mahout::read_clusters(given.input);
  std::vector<fs::path> files =
      given.points.empty() ? std::vector<fs::path>() : io::list_parts({given.points}, io::part_order::bytes);
  std::map<std::int32_t, members> by_id = read_members(files, given);
  std::ranges::copy(io::list_parts({given.input}), std::back_inserter(files));

  print_to(given.output, files, [&](const text_sink& print) {
    for (const mahout::cluster& each : clusters) {
      const std::string& listed = by_id[each.id].text;
      if (given.csv) {
        print(formatted("{}{}\n", each.id, listed));
        continue;
      }
      print(formatted("{}\n", mahout::first_characters(mahout::to_text(each), given.characters)));
      if (!listed.empty()) print("\tWeight : [props - optional]:  Point:\n");
      print(listed);
    }
  });
}

}  // namespace

action seqdumper_command(arguments& args) {
  const auto given = std::make_shared<seqdumper_settings>();
  declare_dump(args, *given, "A SequenceFile, or a folder of them");
  args.number({"-n,--numItems", "N", "Print at most N records of each file"}, given->items, 0);
  args.flag("-c,--count", "Only count the records", [given] { given->count_only = true; });
  args.flag("--facets", "(-fa) Count the records of each key", [given] { given->facets = true; });
  args.flag("-q,--quiet", "Print the records alone", [given] { given->quiet = true; });
  return [given] { seqdumper(*given); };
}

action clusterdump_command(arguments& args) {
  const auto given = std::make_shared<clusterdump_settings>();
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
  return [given] { clusterdump(*given); };
}

}  // namespace tessera::cli
