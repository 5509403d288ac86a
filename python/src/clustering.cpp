#include <algorithm>
#include <chrono>
#include <deque>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <tessera/batched.hpp>
#include <tessera/options.hpp>

#include "gil.hpp"
#include "module.hpp"
#include "rows.hpp"

namespace tessera::python {
namespace {

using namespace std::chrono_literals;

/// `given` has each option under its keyword, or under its name if it has none.
kmeans_options options_of(const nb::dict& given) {
  kmeans_options options;
  for (const option_info& each : kmeans_option_table()) {
    const std::string key(each.keyword.empty() ? each.name : each.keyword);
    std::visit(
        [&]<class T>(T kmeans_options::* field) {
          if constexpr (std::is_enum_v<T>)
            options.*field = parse_choice<T>(option<std::string>(given, key.c_str()));
          else
            options.*field = option<T>(given, key.c_str());
        },
        each.field);
  }
  return options;
}

nb::dict default_options() {
  const kmeans_options options;
  nb::dict defaults;
  for (const option_info& each : kmeans_option_table())
    if (!each.keyword.empty())
      defaults[nb::cast(each.keyword)] = std::visit(
          [&]<class T>(T kmeans_options::* field) {
            if constexpr (std::is_enum_v<T>)
              return nb::cast(each.text(options));
            else
              return nb::cast(options.*field);
          },
          each.field);
  return defaults;
}

template <element T>
std::vector<T> vector_of(nb::handle values) {
  return view_of(nb::cast<tensor>(values)).astype(dtype_of<T>).template as<T>().to_vector();
}

column_scaling scaling_of(const nb::dict& model) {
  if (!model.contains("means") || nb::len(nb::object(model["means"])) == 0) return {};
  return {vector_of<double>(model["means"]), vector_of<double>(model["deviations"])};
}

/// The fields of Python's `Model`.
nb::dict to_fields(kmeans_model model) {
  nb::list tried;
  for (const k_scores& each : model.tried)
    tried.append(nb::make_tuple(each.k, each.inertia, each.silhouette, each.davies_bouldin));
  nb::dict fields;
  fields["centers"] = to_numpy(model.centers);
  fields["labels"] = to_numpy(std::move(model.labels));
  fields["sizes"] = to_numpy(std::move(model.sizes));
  fields["inertia"] = model.inertia;
  fields["iterations"] = model.iterations;
  fields["converged"] = model.converged;
  fields["metric"] = to_string(model.metric);
  fields["device"] = to_string(model.device);
  fields["seconds"] = model.seed_seconds + model.iterate_seconds;
  fields["weights"] = to_numpy(std::move(model.weights));
  fields["means"] = to_numpy(std::move(model.scaling.means));
  fields["deviations"] = to_numpy(std::move(model.scaling.deviations));
  fields["errors"] = to_numpy(std::move(model.errors));
  fields["tried"] = tried;
  return fields;
}

/// As much of a model as `partial_fit` goes on from.
kmeans_model from_fields(const nb::dict& fields) {
  const auto given = nb::cast<tensor>(fields["centers"]);
  const any_array centers = points_of(given).contiguous();
  matrix copy(centers.type(), centers.shape()[0], centers.shape()[1]);
  detail::to_host(centers.raw(), copy.data());
  return {.centers = copy,
          .sizes = vector_of<index_t>(fields["sizes"]),
          .inertia = option<double>(fields, "inertia"),
          .iterations = option<int>(fields, "iterations"),
          .metric = parse_metric(option<std::string>(fields, "metric")),
          .weights = vector_of<double>(fields["weights"]),
          .scaling = scaling_of(fields)};
}

void save_fields(const std::filesystem::path& folder, const nb::dict& fields) {
  kmeans_model model = from_fields(fields);
  model.labels = vector_of<label_t>(fields["labels"]);
  model.converged = option<bool>(fields, "converged");
  model.device = parse_device(option<std::string>(fields, "device"));
  model.iterate_seconds = option<double>(fields, "seconds");
  model.errors = vector_of<double>(fields["errors"]);
  for (const nb::handle each : nb::object(fields["tried"]))
    model.tried.push_back(
        std::make_from_tuple<k_scores>(nb::cast<std::tuple<index_t, double, double, double>>(each)));
  model_origin origin = from_columns(nb::object(fields["columns"]));
  origin.dropped_rows = std::ranges::count(model.labels, -1);
  for (const nb::handle each : nb::object(fields["parts"]))
    origin.inputs.push_back({nb::cast<std::filesystem::path>(each[0]), nb::cast<index_t>(each[1])});
  const without_gil unlocked;
  save(folder, model, origin);
}

/// Returns the fields of a `Model`, its columns and its parts.
nb::tuple load_fields(const std::filesystem::path& folder) {
  stored_model model = [&] {
    const without_gil unlocked;
    return load(folder);
  }();
  const model_origin origin = std::move(model.origin);
  nb::list parts;
  for (const input_part& part : origin.inputs) parts.append(nb::make_tuple(part.path, part.rows));
  return nb::make_tuple(to_fields(std::move<kmeans_model&>(model)), to_columns(origin), parts);
}

/// One call of the library: where it runs, and its centers, if it has any. It runs without the GIL. What
/// Python raises meanwhile, in a signal's handler or in `watcher`, cancels the call on every GPU and is
/// raised again.
class library_call {
 public:
  library_call(const rows& points, const nb::object& given_centers, const nb::dict& given, nb::object watcher)
      : how(execution_of(given)), watcher_(std::move(watcher)) {
    if (!given_centers.is_none()) {
      given_centers_ = nb::cast<tensor>(given_centers);
      centers = as_matrix(kept_centers_.emplace(points_of(given_centers_)));
    }
    how.host_data = points.on_host() && !(kept_centers_ && kept_centers_->how().device.is_cuda());
    if (points.files() != nullptr) how = points.files()->beside(how);
  }

  progress_callback callback() {
    return [this](const kmeans_progress& progress) { return attend(progress); };
  }

  void run(const std::function<void()>& work) const {
    try {
      const without_gil unlocked;
      work();
    } catch (const cancelled&) {
      std::rethrow_exception(raised_);
    }
  }

  execution how;
  matrix_view centers;

 private:
  bool attend(const kmeans_progress& progress) {
    // Where other threads run Python, each taking of the GIL costs 5 ms.
    const auto now = std::chrono::steady_clock::now();
    if (watcher_.is_none() && now - attended_ < 100ms) return true;
    attended_ = now;
    try {
      const char* stage = progress.at == kmeans_progress::stage::seeding ? "seeding" : "iterating";
      answer_signals([&] {
        if (!watcher_.is_none())
          watcher_(stage, progress.k, progress.restart, progress.done, progress.total, progress.moved);
      });
      return true;
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
      return false;
    }
  }

  tensor given_centers_;
  std::optional<any_array> kept_centers_;
  nb::object watcher_;
  std::chrono::steady_clock::time_point attended_ = std::chrono::steady_clock::now();
  std::exception_ptr raised_;
};

struct fit_call : library_call {
  fit_call(const rows& points, const nb::dict& given)
      : library_call(points, given["centers"], given, given["on_progress"]), options(options_of(given)) {
    options.initial_centers = centers;
    options.on_progress = callback();
  }

  kmeans_options options;
};

nb::dict fit(rows& points, const nb::dict& given) {
  fit_call call(points, given);
  kmeans_model model;
  call.run([&] { model = kmeans(points, call.options, call.how); });
  return to_fields(std::move(model));
}

std::span<const double> weights_of(const row_batch& batch) {
  return {batch.weights, batch.weights != nullptr ? static_cast<std::size_t>(batch.points.rows()) : 0};
}

nb::dict fit_further(rows& points, const nb::dict& earlier, const nb::dict& given) {
  fit_call call(points, given);
  const row_batch batch = points.load();
  call.options.weights = weights_of(batch);
  kmeans_model model = earlier.empty() ? kmeans_model{} : from_fields(earlier);
  call.run([&] { partial_fit(model, batch.points, call.options, call.how); });
  return to_fields(std::move(model));
}

/// `settings` has one dictionary for each problem. They differ only in their centers.
nb::list fit_each(const std::vector<rows*>& points, const std::vector<nb::dict>& settings) {
  std::deque<fit_call> calls;
  std::vector<kmeans_problem> problems;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const fit_call& call = calls.emplace_back(*points[index], settings.at(index));
    const row_batch batch = points[index]->load();
    problems.push_back({batch.points, call.options.initial_centers, weights_of(batch)});
  }
  nb::list results;
  if (calls.empty()) return results;

  fit_call& shared = calls.front();
  shared.options.initial_centers = {};
  shared.options.on_progress = nullptr;
  shared.how.host_data = std::ranges::all_of(calls, [](const fit_call& each) { return each.how.host_data; });
  std::vector<kmeans_model> models;
  shared.run([&] { models = kmeans_batched(problems, shared.options, shared.how); });
  for (kmeans_model& model : models) results.append(to_fields(std::move(model)));
  return results;
}

/// The arguments of the calls that measure rows against given centers.
struct measure_call : library_call {
  measure_call(const rows& points, const nb::dict& model, const nb::dict& given)
      : library_call(points, model["centers"], given, nb::none()),
        options{.metric = parse_metric(option<std::string>(model, "metric")),
                .scaling = scaling_of(model),
                .on_progress = callback()} {}

  predict_options options;
};

nb::tuple label(rows& points, const nb::dict& model, bool with_distances, const nb::dict& given) {
  measure_call call(points, model, given);
  std::vector<label_t> labels(points.shape().rows);
  std::vector<double> distances(with_distances ? labels.size() : 0);
  call.run([&] {
    call.options.distances_out = distances;
    if (const std::optional<row_batch> all = points.in_memory(); all && points.files() == nullptr)
      return predict(all->points, call.centers, labels, call.options, call.how);
    const auto take = [&](index_t first, std::span<const label_t> found, std::span<const double> measured) {
      std::ranges::copy(found, labels.begin() + first);
      if (with_distances) std::ranges::copy(measured, distances.begin() + first);
    };
    predict(points, call.centers, take,
            {call.options.metric, with_distances, call.options.scaling, call.options.on_progress}, call.how);
  });
  return nb::make_tuple(to_numpy(std::move(labels)), to_numpy(std::move(distances)));
}

numpy_array distance_table(rows& points, const nb::dict& model, const nb::dict& given, bool squared) {
  measure_call call(points, model, given);
  call.options.squared = squared;
  matrix distances;
  call.run([&] { distances = all_distances(points, call.centers, call.options, call.how); });
  return to_numpy(distances);
}

}  // namespace

void define_clustering(nb::module_& module) {
  module.attr("default_options") = default_options();
  module.def("kmeans", fit);
  module.def("kmeans_batched", fit_each);
  module.def("partial_fit", fit_further);
  module.def("save", save_fields);
  module.def("load", load_fields);
  module.def("predict", label);
  module.def("all_distances", distance_table);
}

}  // namespace tessera::python
