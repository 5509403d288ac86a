#include "host/apps/cli/options.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>

#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

char parse_delimiter(std::string_view name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name == "space") return ' ';
  if (name.size() == 1 && std::string_view(",;|:^~ \t").contains(name)) return name.front();
  throw usage_error(formatted("'{}' is not tab, space or one of , ; | : ^ ~", name));
}

char parse_decimal(std::string_view mark) {
  if (mark != "." && mark != ",") throw usage_error(formatted("'{}' is neither a point nor a comma", mark));
  return mark.front();
}

std::size_t parse_size(const std::string& text) {
  double count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const std::string unit = lower_case(end);
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
  if (power != std::string_view::npos && (unit.size() < 2 || unit.substr(1) == "b" || unit.substr(1) == "ib"))
    if (const double bytes = std::ldexp(count, 10 * static_cast<int>(power)); bytes >= 1 && bytes < 0x1p62)
      return static_cast<std::size_t>(bytes);
  throw usage_error(formatted("'{}' is not a size such as 500M or 1.5G", text));
}

}  // namespace

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

void declare_reading(arguments& args, read_options& reading) {
  args.option(
      {"--columns", "LIST", "Names, or numbers from 0, such as age,3,5-8 (default: those of numbers)"},
      [&](const std::string& list) { reading.columns.append_range(split_list(list)); });
  args.flag("--drop-missing", "Leave out rows with a missing cell or NaN, and zero rows under cosine",
            [&] { reading.drop_missing = true; });
  args.option(
      {"--dtype", "TYPE", "Convert the values to float64, float32, float16, bfloat16, uint8, int8, ..."},
      [&](const std::string& name) { reading.type = parse_dtype(name); });
  args.option({"--delimiter", "CHAR", "Text: what separates cells, or tab or space (default: inferred)"},
              [&](const std::string& name) { reading.delimiter = parse_delimiter(name); });
  args.option({"--decimal", "CHAR", "Text: the decimal mark (default: inferred)"},
              [&](const std::string& mark) { reading.decimal = parse_decimal(mark); });
  const auto set_header = [&reading](bool present) {
    return [&reading, present] {
      if (reading.header == !present) throw usage_error("give either --header or --no-header");
      reading.header = present;
    };
  };
  args.flag("--header", "Text: the first line names the columns", set_header(true));
  args.flag("--no-header", "Text: no line names the columns", set_header(false));
  args.number({"--skip-lines", "N", "Text: ignore the first N lines"}, reading.skip_lines, 0);
}

void declare_threads(arguments& args, int& threads) {
  args.number({"--threads", "N", "CPU threads (default: all)"}, threads, 0, max_threads);
}

void declare_storage(arguments& args, execution& how) {
  args.option(
      {"--memory", "SIZE", "The memory to use, such as 2G; the rest is streamed (default: what is free)"},
      [&](const std::string& size) { how.memory = parse_size(size); });
  args.option({"--scratch", "DIR", "Where data spills to disk (default: $TMPDIR, or /var/tmp)"},
              [&](const std::string& folder) {
                if (!std::filesystem::is_directory(folder))
                  throw usage_error(formatted("'{}' is not a folder", folder));
                how.scratch = folder;
              });
}

void declare_execution(arguments& args, execution& how) {
  args.option(
      {"--device", "NAME", "auto, cpu, cuda for all GPUs, or a list such as cuda:0,1 (default: auto)"},
      [&](const std::string& name) { how.device = parse_device(name); });
  declare_threads(args, how.threads);
  declare_storage(args, how);
}

}  // namespace tessera::cli
