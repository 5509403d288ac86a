// The folder that `kmeans` writes and `predict` reads.
#pragma once
#include <filesystem>
#include <optional>
#include <string>

#include <tessera/io.hpp>
#include <tessera/kmeans.hpp>

namespace tessera::cli {

struct model_folder {
  explicit model_folder(const std::filesystem::path& folder)
      : centers(folder / "centers.npy"),
        input_centers(folder / "centers-input-units.npy"),
        labels(folder / "labels.npy"),
        summary(folder / "summary.json"),
        checkpoint(folder / "checkpoint") {}

  std::filesystem::path centers;
  std::filesystem::path input_centers;  ///< only if the rows were standardized
  std::filesystem::path labels;
  std::filesystem::path summary;
  std::filesystem::path checkpoint;  ///< only while the run is unfinished
};

/// What new rows must go through to be comparable with the centers.
struct model_recipe {
  tessera::metric metric;
  column_choice columns;
  std::optional<dtype> converted_to;
  column_scaling scaling;
};

struct run_facts {
  index_t dropped_rows;
  double read_seconds;
  double total_seconds;
  int processes;
  std::vector<const table*> inputs;
};

/// The text of summary.json.
std::string format_summary(const kmeans_model& model, const kmeans_options& options,
                           const model_recipe& recipe, const run_facts& run);

struct stored_model {
  model_recipe recipe;
  table centers;
};

/// Both come from one run, even if another is just replacing them. Throws `file_error`.
stored_model read_model(const model_folder& folder);

}  // namespace tessera::cli
