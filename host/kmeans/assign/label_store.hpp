#pragma once
#include <functional>
#include <memory>

#include "host/points/dataset.hpp"
#include "host/runtime/spill_store.hpp"

namespace tessera {

/// The labels of a dataset: all in the device's memory, or one batch there and the rest on disk.
class label_store {
 public:
  using visitor = std::function<void(const kernels::point_rows&, label_t* labels)>;

  explicit label_store(dataset& data) : data_(&data) {}

  dataset& data() const { return *data_; }
  bool empty() const { return !written_; }

  /// A pass over the rows with their labels.
  void read(const pass_needs& needs, const visitor& visit);
  /// A pass that replaces them. Unless the store is empty, `visit` gets the old ones.
  void write(const visitor& visit);

 private:
  label_t* open(const kernels::point_rows& rows);

  dataset* data_;
  bool written_ = false;
  buffer labels_;
  std::unique_ptr<spill_store> spilled_;
};

}  // namespace tessera
