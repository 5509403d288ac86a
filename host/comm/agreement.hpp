#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "host/comm/communicator.hpp"

namespace tessera {

struct setting {
  std::string_view name;
  std::string value;  ///< empty if this rank accepts any
};

/// Throws `input_error` on every rank, naming the first setting in which two ranks differ, and their values.
void require_same_on_all_ranks(communicator& ranks, const std::vector<setting>& settings);

}  // namespace tessera
