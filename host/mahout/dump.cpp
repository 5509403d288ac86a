// clusterdump and seqdumper.
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>

#include <tessera/mahout.hpp>

#include "host/io/formats/sequence/reader.hpp"
#include "host/io/output_file.hpp"
#include "host/io/table/parts.hpp"
#include "host/mahout/clusters.hpp"
#include "host/mahout/text.hpp"
#include "host/runtime/format.hpp"

namespace tessera::mahout {
namespace {

namespace fs = std::filesystem;

using text_sink = std::function<void(std::string_view)>;

/// Gives `print` the output file, or standard output if there is none.
void print_to(const dump_options& options, const std::vector<fs::path>& inputs,
              const std::function<void(const text_sink&)>& print) {
  if (options.output.empty())
    return print([](std::string_view text) {
      if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size())
        throw file_error(formatted("standard output: {}", std::strerror(errno)));
    });
  output_files result({options.output}, std::vector<std::string>(inputs.begin(), inputs.end()), {},
                      options.cleanup);
  io::output_file& file = result.open(options.output);
  print([&](std::string_view text) { file.write(text); });
  result.commit();
}

void dump_records(const fs::path& path, const seqdumper_options& options, const text_sink& print) {
  sequence::record_reader reader(sequence::open_shared(path));
  const sequence::header& head = reader.head();
  const index_t most = options.count_only ? dump_options::unlimited : options.records;
  if (!options.quiet) {
    print(formatted("Input Path: {}\nKey class: class {} Value Class: class {}\n", path.string(),
                    head.key_class, head.value_class));
    if (most != dump_options::unlimited) print(formatted("Max Items to dump: {}\n", most));
  }

  std::map<std::string, index_t> facets;
  const auto dump = [&](const sequence::record& next) {
    if (options.facets) ++facets[to_text(head.key_class, next.key)];
    if (options.count_only) return;
    print(formatted("Key: {}: Value: {}\n", to_text(head.key_class, next.key),
                    first_characters(to_text(head.value_class, next.value), options.characters)));
  };
  index_t count = 0;
  while (count < most && reader.next(dump)) ++count;

  if (options.count_only || !options.quiet) print(formatted("Count: {}\n", count));
  if (options.facets) print("-----Facets---\nKey\t\tCount\n");
  for (const auto& [key, times] : facets) print(formatted("{}\t\t{}\n", key, times));
}

struct members {
  index_t count = 0;
  std::string text;
};

/// Returns a comma and the row's name, quoted if it would be read as more than one cell.
std::string name_cell(const clustered_point& point) {
  const std::string name = name_text(point);
  if (name.find_first_of(",\"\r\n") == std::string::npos) return formatted(",{}", name);
  std::string cell = ",\"";
  for (const char next : name) cell.append(next == '"' ? 2 : 1, next);
  return cell + '"';
}

std::map<std::int32_t, members> read_members(const std::vector<fs::path>& files,
                                             const clusterdump_options& options) {
  std::map<std::int32_t, members> found;
  for (const fs::path& file : files) {
    sequence::record_reader reader(sequence::open_shared(file));
    if (reader.head().key_class != sequence::int_class || reader.head().value_class != point_class)
      reader.refuse("the records are not those of clusteredPoints");
    reader.for_each([&](const sequence::record& next) {
      members& listed = found[sequence::decoder(next.key).number<std::int32_t>()];
      if (listed.count++ >= options.sample) return;
      const clustered_point point = decode_point(next.value);
      listed.text += options.csv ? name_cell(point) : formatted("\t{}\n", member_text(point));
    });
  }
  return found;
}

}  // namespace

void seqdumper(const seqdumper_options& options) {
  const std::vector<fs::path> files = io::list_parts({options.input}, io::part_order::bytes);
  print_to(options, files, [&](const text_sink& print) {
    for (const fs::path& file : files) dump_records(file, options, print);
  });
}

void clusterdump(const clusterdump_options& options) {
  const std::vector<cluster> clusters = read_clusters(options.input);
  std::vector<fs::path> files = options.points.empty()
                                    ? std::vector<fs::path>()
                                    : io::list_parts({options.points}, io::part_order::bytes);
  std::map<std::int32_t, members> by_id = read_members(files, options);
  files.append_range(io::list_parts({options.input}));

  print_to(options, files, [&](const text_sink& print) {
    for (const cluster& each : clusters) {
      const std::string& listed = by_id[each.id].text;
      if (options.csv) {
        print(formatted("{}{}\n", each.id, listed));
        continue;
      }
      print(formatted("{}\n", first_characters(to_text(each), options.characters)));
      if (!listed.empty()) print("\tWeight : [props - optional]:  Point:\n");
      print(listed);
    }
  });
}

}  // namespace tessera::mahout
