// tessera._core. It only converts; the package around it has the public names and the defaults.
#include <algorithm>

#include <nanobind/stl/optional.h>
#include <tessera/array/launch.hpp>
#include <tessera/check.hpp>
#include <tessera/options.hpp>

#include "gil.hpp"
#include "module.hpp"
#include "rows.hpp"

namespace tessera::python {
namespace {

const char* name_of(errc code) {
  switch (code) {
    case errc::bad_option: return "bad_option";
    case errc::not_finite: return "not_finite";
    case errc::out_of_range: return "out_of_range";
    case errc::zero_row: return "zero_row";
    case errc::missing_value: return "missing_value";
    case errc::no_rows: return "no_rows";
    case errc::other: break;
  }
  return "other";
}

/// Sets Python's exception, with the fields of `failure` as its attributes.
void set_exception(nb::handle type, const error& failure) {
  const auto& [code, argument, row, column, file] = failure.fields();
  // scikit-learn's users, and its checks, look for these words.
  const char* hint = code == errc::not_finite ? "; NaN and infinity are refused" : "";
  const nb::object raised = type(to_str(failure.text(as_keyword) + hint));
  raised.attr("code") = name_of(code);
  raised.attr("argument") = argument.empty() ? nb::none() : nb::object(to_str(keyword_for(argument)));
  raised.attr("row") = row;
  raised.attr("column") = column;
  raised.attr("file") = file.empty() ? nb::none() : nb::steal(PyUnicode_DecodeFSDefault(file.c_str()));
  PyErr_SetObject(type.ptr(), raised.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const input_error& failure) {
    set_exception(PyExc_ValueError, failure);
  } catch (const file_error& failure) {
    set_exception(PyExc_OSError, failure);
  } catch (const memory_error& failure) {
    set_exception(PyExc_MemoryError, failure);
  } catch (const error& failure) {
    set_exception(PyExc_RuntimeError, failure);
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

std::string keyword_for(const std::string& name) {
  if (name == "last_k") return "the range of k";
  const option_info* option = find_option(name == "initial_centers" ? "init" : name);
  return option != nullptr && !option->keyword.empty() ? std::string(option->keyword) : name;
}

std::string as_keyword(const option_name& option) {
  const auto& [name, value] = option;
  // Python has no option for these, so the advice is to prepare the file.
  if (name == "drop_missing" || name == "drop_zero_rows") return "`tessera convert --drop-missing`";
  if (name == "type") return "`tessera convert --dtype" + (value.empty() ? "" : " " + value) + "`";

  std::string literal = value == "true" ? "True" : value == "false" ? "False" : value;
  if (!value.empty() && (name == "delimiter" || name == "decimal"))
    literal = value == "tab" ? "'\\t'" : "'" + value + "'";
  constexpr std::string_view of_files[] = {"columns", "header", "delimiter", "decimal", "skip_lines"};
  if (std::ranges::contains(of_files, name)) return "Files(" + name + "=" + literal + ")";
  return value.empty() ? keyword_for(name) : keyword_for(name) + "=" + literal;
}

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
