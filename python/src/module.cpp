// tessera._core. It only converts; the package around it has the public names and the defaults.
#include "module.hpp"

#include <tessera/array/launch.hpp>
#include <tessera/check.hpp>

#include "gil.hpp"
#include "rows.hpp"

namespace tessera::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  // Unlike nanobind's own translation, this takes a message that quotes bytes which are not UTF-8.
  const auto raise = [](PyObject* type, const error& failure) { PyErr_Format(type, "%s", failure.what()); };
  try {
    std::rethrow_exception(thrown);
  } catch (const input_error& failure) {
    // scikit-learn's users, and its checks, look for these words.
    const bool not_finite = std::string_view(failure.what()).ends_with("is not a finite number");
    PyErr_Format(PyExc_ValueError, "%s%s", failure.what(),
                 not_finite ? "; NaN and infinity are refused" : "");
  } catch (const file_error& failure) {
    raise(PyExc_OSError, failure);
  } catch (const memory_error& failure) {
    raise(PyExc_MemoryError, failure);
  } catch (const error& failure) {
    raise(PyExc_RuntimeError, failure);
  }
}

nb::list gpu_names() {
  nb::list names;
  for (const gpu_info& gpu : list_gpus()) names.append(gpu.name);
  return names;
}

nb::list checks(const std::string& name) {
  const std::vector<check_result> results = [where = parse_device(name)] {
    const without_gil unlocked;
    return check(where);
  }();
  nb::list rows;
  for (const check_result& each : results)
    rows.append(nb::make_tuple(to_string(each.device), each.name, each.kernel, each.failure));
  return rows;
}

nb::object call_on_gpu(int ordinal, const nb::callable& function) {
  nb::object result;
  detail::with_gpu({.device = device::cuda(ordinal)}, [&]() -> const char* {
    outlast_python([&] { result = function(); });
    return nullptr;
  });
  return result;
}

}  // namespace
}  // namespace tessera::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace tessera::python;
  nb::set_leak_warnings(false);  // a daemon thread keeps its objects to the end
  nb::register_exception_translator(translate);
  module.attr("version") = tessera::describe_build().version;
  module.def("gpus", gpu_names, "The names of the GPUs, in the order of their numbers.");
  module.def("check", checks);
  module.def("call_on_gpu", call_on_gpu);
  define_rows(module);
  define_clustering(module);
  define_filters(module);
}
