#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <optional>

#include <tessera/array/filters.hpp>

#include "host/apps/cli/arrays.hpp"
#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/array/filters/halo.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

using detail::window_statistic;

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

detail::filter_kind chosen_filter(const filter_settings& given) {
  if (given.kind == "gaussian") {
    if (!given.sigma || given.disk || given.box)
      throw usage_error("gaussian takes --sigma, and no --disk or --box");
    return detail::gaussian_blur{*given.sigma};
  }
  const std::map<std::string, window_statistic> statistics = {{"median", window_statistic::median},
                                                              {"mean", window_statistic::mean},
                                                              {"min", window_statistic::minimum},
                                                              {"max", window_statistic::maximum}};
  if (!statistics.contains(given.kind))
    throw usage_error(
        formatted("the filter is '{}', but must be median, mean, min, max or gaussian", given.kind));
  if (given.sigma || given.disk.has_value() == given.box.has_value())
    throw usage_error(formatted("{} takes either --disk or --box, and no --sigma", given.kind));
  return detail::window_filter{statistics.at(given.kind), given.disk ? *given.disk : *given.box};
}

/// SciPy filters along every axis, and a colour image has its channels last. Empty if nothing was assumed.
std::string note_on_axes(const dims& shape) {
  const int rank = shape.size();
  if (rank <= 2) return {};
  return formatted(
      "the shape is {}, and each plane of the last two axes was filtered on its own; --axes {},{} says so, "
      "and "
      "--axes {},{} is for colours in the last axis",
      to_string(shape), rank - 2, rank - 1, rank - 3, rank - 2);
}

void run_filter(const filter_settings& given) {
  const detail::filter_kind filter = chosen_filter(given);
  if (given.has_fill && given.options.border != border::constant)
    throw usage_error("--fill needs --border constant");
  if (!given.has_halo && given.chunks.empty()) throw usage_error("--no-halo needs --chunks");

  std::string note;
  transform_file(given.files, [&](const detail::blocks& input, bool is_image) {
    filter_options options = given.options;
    if (options.axes.empty() && is_image) options.axes = {0, 1};
    if (options.axes.empty()) note = note_on_axes(input.shape);
    options.axes = detail::halo_of(input.shape, filter, options).axes;
    const chunk_options cuts = {options.axes, {0}};
    if (!given.chunks.empty())  // checks the lengths
      detail::chunk({.shape = input.shape, .strides = input.shape, .split = 0}, given.chunks, cuts);
    // With a halo, chunks change nothing.
    if (given.has_halo) return detail::apply_filter(input, input.type, filter, options);

    // Chunks are cut from whole planes.
    const detail::halo_plan whole_planes = {options.axes, input.shape.select(options.axes)};
    const auto filter_chunks = [&filter, &given, options, cuts](const any_array& planes, const dims&) {
      const detail::chunking chunks = detail::chunk(planes.with_split(0).raw(), given.chunks, cuts);
      return any_array(detail::apply_filter(chunks, planes.type(), filter, options), planes.type());
    };
    return detail::map_blocks(input, input.type, whole_planes, filter_chunks);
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
