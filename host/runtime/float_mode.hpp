#pragma once
#include <cfenv>

namespace tessera {

/// Within its scope a thread rounds to nearest, keeps subnormals and traps nothing. Exact labels and
/// reproducible results depend on that mode, and any library in the process may have set another.
class default_float_mode {
 public:
  default_float_mode() : traps_(fegetexcept()) {
    fegetmode(&previous_);
    fesetmode(FE_DFL_MODE);
  }
  ~default_float_mode() {
    // The x87 would trap later on a flag that is raised now.
    if (traps_ > 0) feclearexcept(traps_);
    fesetmode(&previous_);
  }
  default_float_mode(const default_float_mode&) = delete;
  default_float_mode& operator=(const default_float_mode&) = delete;

 private:
  int traps_;
  femode_t previous_ = {};
};

}  // namespace tessera
