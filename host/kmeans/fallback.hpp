// Starting a fit again after a GPU's fastest kernel has been caught at a wrong label.
#pragma once
#include <tessera/error.hpp>

namespace tessera {

/// Every rank throws it if a spot check fails on any.
struct wrong_labels : device_error {
  wrong_labels() : device_error("a GPU's labels differ from the reference distance's") {}
};

/// Earlier passes may have been wrong too, so all of `fit` runs again. Each failure retires a GPU's kernel
/// for the plain one, which has no spot checks, so this ends.
template <class Fit>
auto with_fallback(const Fit& fit) {
  for (;;) try {
      return fit();
    } catch (const wrong_labels&) {
      continue;
    }
}

}  // namespace tessera
