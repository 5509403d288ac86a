#include <nanobind/stl/vector.h>
#include <tessera/array/filters.hpp>

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace tessera::python {
namespace {

/// A call's options, once read. Python keeps the default ones, since reading takes as long as a small filter.
struct settings {
  filter_options edges;
  execution how;

  explicit settings(const nb::dict& options)
      : edges{.border = parse_border(option<std::string>(options, "mode")),
              .fill = option<double>(options, "cval"),
              .axes = dims(option<std::vector<index_t>>(options, "axes"))},
        how(execution_of(options)) {}
};

/// Runs `filter(image)` on the device that was asked for, and returns the result where `values` lie.
template <class Filter>
auto filtered(const tensor& values, const execution& how, const Filter& filter) {
  const any_array image = view_of(values, how.threads);
  const any_array result = [&] {
    const without_gil unlocked;
    const bool stays = how.device == device{} || how.device == image.how().device;
    any_array done = stays ? filter(image) : filter(image.to(how)).to(image.how());
    done.wait();
    return done;
  }();
  return to_dlpack(result);
}

footprint footprint_of(nb::handle size, nb::handle disk) {
  if (size.is_none() == disk.is_none())
    throw nb::type_error("give either size, for a box, or disk, a radius");
  if (size.is_none()) return footprint::disk(argument<int>(disk, "disk"));
  if (!nb::isinstance<nb::sequence>(size)) return footprint::box(argument<int>(size, "size"));
  if (nb::len(size) != 2) throw nb::value_error("size must be a number, or a height and a width");
  return footprint::box(argument<int>(nb::object(size[0]), "height"),
                        argument<int>(nb::object(size[1]), "width"));
}

template <auto Filter>
auto window_filter(const tensor& values, const settings& given, nb::handle size, nb::handle disk) {
  return filtered(values, given.how, [&given, window = footprint_of(size, disk)](const any_array& image) {
    return Filter(image, window, given.edges);
  });
}

auto gaussian(const tensor& values, const settings& given, nb::handle sigma) {
  return filtered(values, given.how,
                  [&given, spread = argument<double>(sigma, "sigma")](const any_array& image) {
                    return gaussian_filter(image, spread, given.edges);
                  });
}

auto convolution(const tensor& values, const settings& given, const tensor& weights) {
  return filtered(values, given.how, [&weights, &edges = given.edges](const any_array& image) {
    const array<double> wide = view_of(weights).astype(dtype::float64).as<double>();
    const dtype type =
        image.type() == dtype::float32 || size_of(image.type()) <= 2 ? dtype::float32 : dtype::float64;
    const any_array floats = image.type() == type ? image : image.astype(type);
    return type == dtype::float32 ? any_array(convolve(floats.as<float>(), wide, edges))
                                  : any_array(convolve(floats.as<double>(), wide, edges));
  });
}

}  // namespace

void define_filters(nb::module_& module) {
  nb::class_<settings>(module, "FilterSettings").def(nb::init<const nb::dict&>());
  const auto define = [&](const char* name, auto filter) {
    module.def(name, filter, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  };
  define("median_filter", window_filter<median_filter<any_array>>);
  define("mean_filter", window_filter<mean_filter<any_array>>);
  define("minimum_filter", window_filter<minimum_filter<any_array>>);
  define("maximum_filter", window_filter<maximum_filter<any_array>>);
  module.def("gaussian_filter", gaussian, nb::arg(), nb::arg(), nb::arg().none());
  module.def("convolve", convolution);
}

}  // namespace tessera::python
