#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <optional>

#include <tessera/array/filters.hpp>

#include "host/apps/cli/arrays.hpp"
#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

struct filter_settings {
  array_files files;
  std::string kind;
  std::optional<footprint> disk;
  std::optional<footprint> box;
  std::optional<double> sigma;
  filter_options options;
  dims chunks;
  bool has_fill = false;
  bool has_halo = true;
};

void check_settings(const filter_settings& given) {
  constexpr std::array kinds = {"median", "mean", "min", "max", "gaussian"};
  if (!std::ranges::contains(kinds, given.kind))
    throw usage_error(
        formatted("the filter is '{}', but must be median, mean, min, max or gaussian", given.kind));
  if (given.kind == "gaussian" && (!given.sigma || given.disk || given.box))
    throw usage_error("gaussian takes --sigma, and no --disk or --box");
  if (given.kind != "gaussian" && (given.sigma || given.disk.has_value() == given.box.has_value()))
    throw usage_error(formatted("{} takes either --disk or --box, and no --sigma", given.kind));
  if (given.has_fill && given.options.border != border::constant)
    throw usage_error("--fill needs --border constant");
  if (!given.has_halo && given.chunks.empty()) throw usage_error("--no-halo needs --chunks");
}

template <class Image>
Image filtered(const Image& image, const filter_settings& given, const filter_options& options) {
  if (given.sigma) return gaussian_filter(image, *given.sigma, options);
  const footprint window = given.disk ? *given.disk : *given.box;
  if (given.kind == "median") return median_filter(image, window, options);
  if (given.kind == "mean") return mean_filter(image, window, options);
  return given.kind == "min" ? minimum_filter(image, window, options)
                             : maximum_filter(image, window, options);
}

/// SciPy filters along every axis, and a colour image has its channels last. Empty if nothing was assumed.
std::string note_on_axes(const dims& shape) {
  const int rank = shape.size();
  if (rank <= 2) return {};
  return formatted(
      "the shape is {}, and each plane of the last two axes was filtered on its own; --axes {},{} says so, "
      "and --axes {},{} is for colours in the last axis",
      to_string(shape), rank - 2, rank - 1, rank - 3, rank - 2);
}

void run_filter(const filter_settings& given) {
  check_settings(given);
  std::string note;
  transform_file(given.files, [&](const any_file_array& input) {
    filter_options options = given.options;
    if (options.axes.empty() && input.is_image()) options.axes = {0, 1};
    if (const int rank = input.shape().size(); options.axes.empty()) {
      note = note_on_axes(input.shape());
      options.axes = dims::counting(std::max(rank - 2, 0), rank);
    }
    return visit(input.type(), [&]<class T>(T) -> any_file_array {
      const file_array<T> seamless = filtered(input.as<T>(), given, options);
      if (given.chunks.empty()) return seamless;
      const file_array<T> in_chunks = map_chunked(
          input.as<T>(), given.chunks, options.axes,
          [&given, options](const chunked<T>& chunks) { return filtered(chunks, given, options); });
      return given.has_halo ? seamless : in_chunks;  // With a halo, valid chunks change nothing.
    });
  });
  if (!note.empty()) report(formatted("{}: {}", given.files.input, note));
}

}  // namespace

action filter_command(arguments& args) {
  const auto given = std::make_shared<filter_settings>();
  args.text({"KIND", "NAME", "median, mean, min, max or gaussian", true}, given->kind);
  declare_array_files(args, given->files);
  args.option({"--disk", "R", "A disk of radius R"},
              [=](const std::string& radius) { given->disk = footprint::disk(parse_number(radius, 0)); });
  args.option({"--box", "N", "A square of N x N"},
              [=](const std::string& size) { given->box = footprint::box(parse_number(size, 1)); });
  args.option({"--sigma", "S", "The Gaussian's standard deviation"},
              [=](const std::string& sigma) { given->sigma = parse_number(sigma, 0.0); });
  args.option({"--border", "MODE", "reflect, mirror, nearest, wrap, constant or crop (default: reflect)"},
              [=](const std::string& name) { given->options.border = parse_border(name); });
  args.option({"--fill", "X", "What lies outside with --border constant (default: 0)"},
              [=](const std::string& value) {
                given->options.fill = parse_number(value, std::numeric_limits<double>::lowest());
                given->has_fill = true;
              });
  declare_dims(args,
               {"--axes", "LIST",
                "One or two axes to filter (default: an image's rows and columns, else the last two)"},
               given->options.axes);
  declare_dims(args, {"--chunks", "LIST", "Chunk lengths on those axes, such as 100,100"}, given->chunks);
  args.flag("--no-halo", "Filter each chunk as an image of its own, which leaves seams",
            [=] { given->has_halo = false; });
  return [given] { run_filter(*given); };
}

}  // namespace tessera::cli
