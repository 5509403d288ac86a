// A method leads from the rows to the centers that Lloyd's loop ends with. A new one is a file in this
// folder, a row in methods.cpp, and its name in `tessera::method`.
#pragma once
#include <memory>
#include <string_view>
#include <vector>

#include "host/kmeans/model/checkpoint_format.hpp"
#include "host/points/dataset.hpp"

namespace tessera {

/// What a method is made for. All of it outlives the method.
struct method_setup {
  const kmeans_options& options;
  int k;
  const center_matrix& given;  ///< the initial centers, if there are any
};

struct method_start {
  start_state state;
  double seed_seconds = 0;
  std::vector<double> errors = {};  ///< of the method's own updates, if the options record them
};

/// The iterations over all rows that follow a start. With none, the rows are only labelled.
struct stop_rule {
  int max_iterations;
  double tolerance;
};

class kmeans_method {
 public:
  virtual ~kmeans_method() = default;

  /// Adds what it will ask of the rows and of the device's memory, beyond a `clustering` for k centers.
  virtual void plan(const job_shape& shape, workload& load) const = 0;
  /// Every rank gets the same.
  virtual method_start start(dataset& data, int restart) = 0;
  virtual stop_rule final_iterations() const = 0;
};

using method_maker = std::unique_ptr<kmeans_method>(const method_setup&);

struct method_info {
  std::string_view name;
  method_maker* make;
  bool takes_initial_centers = true;
  bool takes_passes = false;
};

const method_info& info_of(method way);

}  // namespace tessera
