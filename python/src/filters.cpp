#include <nanobind/stl/vector.h>
#include <tessera/array/filters.hpp>

#include "arrays.hpp"
#include "module.hpp"

namespace tessera::python {
namespace {

/// Runs `filter(image, options)` on the device that was asked for, and returns the result where `values` lie.
template <class Filter>
auto filtered(const tensor& values, const nb::dict& options, const Filter& filter) {
  const filter_options edges{.border = parse_border(option<std::string>(options, "mode")),
                             .fill = option<double>(options, "cval"),
                             .axes = dims(option<std::vector<index_t>>(options, "axes"))};
  const execution how = execution_of(options);
  const any_array image = view_of(values, how.threads);
  const any_array result = [&] {
    const nb::gil_scoped_release unlocked;
    const bool stays = how.device == device{} || how.device == image.how().device;
    any_array done = filter(stays ? image : image.to(how), edges).to(image.how());
    done.wait();
    return done;
  }();
  return to_dlpack(result);
}

footprint footprint_of(const nb::dict& options) {
  if (options.contains("disk")) return footprint::disk(option<int>(options, "disk"));
  return footprint::box(option<int>(options, "height"), option<int>(options, "width"));
}

template <auto Filter>
auto window_filter(const tensor& values, const nb::dict& options) {
  return filtered(values, options,
                  [window = footprint_of(options)](const any_array& image, const filter_options& edges) {
                    return Filter(image, window, edges);
                  });
}

auto gaussian(const tensor& values, const nb::dict& options) {
  return filtered(
      values, options,
      [sigma = option<double>(options, "sigma")](const any_array& image, const filter_options& edges) {
        return gaussian_filter(image, sigma, edges);
      });
}

auto convolution(const tensor& values, const tensor& weights, const nb::dict& options) {
  return filtered(values, options, [&](const any_array& image, const filter_options& edges) {
    const array<double> wide = view_of(weights).astype(dtype::float64).as<double>();
    if (image.type() == dtype::float64) return any_array(convolve(image.as<double>(), wide, edges));
    if (image.type() == dtype::float32) return any_array(convolve(image.as<float>(), wide, edges));
    return any_array(convolve(image.astype(dtype::float32, casting::safe).as<float>(), wide, edges));
  });
}

}  // namespace

void define_filters(nb::module_& module) {
  module.def("median_filter", window_filter<median_filter<any_array>>);
  module.def("mean_filter", window_filter<mean_filter<any_array>>);
  module.def("minimum_filter", window_filter<minimum_filter<any_array>>);
  module.def("maximum_filter", window_filter<maximum_filter<any_array>>);
  module.def("gaussian_filter", gaussian);
  module.def("convolve", convolution);
}

}  // namespace tessera::python
