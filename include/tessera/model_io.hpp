// The model folder, which C++, Python and the program all read and write.
#pragma once
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include <tessera/io.hpp>
#include <tessera/kmeans.hpp>
#include <tessera/output.hpp>

namespace tessera {

/// One file of an input. Its rows, dropped ones included, follow those of the parts before it.
struct input_part {
  std::filesystem::path path;
  index_t rows = 0;
};

/// What a folder records about the fit, beside the model. All of it may be left out.
struct model_origin {
  /// These two are the `like` and `type` of `read_options` that make new rows comparable with the centers.
  std::optional<column_choice> columns = {};
  std::optional<dtype> converted_to = {};

  std::vector<input_part> inputs = {};
  index_t dropped_rows = 0;
  std::optional<tessera::method> method = {};
  std::optional<std::uint64_t> seed = {};
  int processes = 1;
  double read_seconds = 0;
  double total_seconds = 0;
};

/// The columns, the parts and the dropped rows of `points`.
model_origin origin_of(const file_source& points);

/// A model as `load` returns it. `predict` and `partial_fit` take it like any other.
struct stored_model : kmeans_model {
  model_origin origin;
};

/// Writes a folder that `load`, Python and `tessera predict` read. The files of an earlier model there are
/// replaced in one step, and stay as they were after a failure or a kill. Other files are left alone.
/// Throws `input_error` for a model without float centers, and `file_error` if writing fails.
void save(const std::filesystem::path& folder, const kmeans_model& model, const model_origin& origin = {});
void save(const std::filesystem::path& folder, const stored_model& model);

struct load_options {
  /// Reads the labels, if the folder has them. A row that was dropped has -1.
  bool labels = true;
};

/// Reads a folder of this or an earlier release. Release 0.1.0 stored no weights of clusters, so their sizes
/// stand in. The files come from one model, even while another replaces them. Throws `file_error`.
stored_model load(const std::filesystem::path& folder, const load_options& options = {});

/// The names of a model's files.
struct model_folder {
  std::filesystem::path path;
  std::filesystem::path centers = path / "centers.npy";
  std::filesystem::path input_centers = path / "centers-input-units.npy";  ///< only after standardizing
  std::filesystem::path labels = path / "labels.npy";
  std::filesystem::path summary = path / "summary.json";

  std::vector<std::filesystem::path> files() const { return {centers, input_centers, labels, summary}; }
};

/// Adds a model to other outputs, which the caller commits. `outputs` must have been made for `folder.path`.
/// Labels that do not fit in memory can go from `on_labels` to `outputs.open_table(folder.labels, ...)`.
void save(output_files& outputs, const model_folder& folder, const kmeans_model& model,
          const model_origin& origin = {});

}  // namespace tessera
