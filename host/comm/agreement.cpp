#include "host/comm/agreement.hpp"

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera {

void require_same_on_all_ranks(communicator& ranks, const std::vector<setting>& settings) {
  if (ranks.size() == 1) return;
  std::vector<char> own;
  for (const setting& each : settings) own.append_range(each.value + '\0');
  const std::vector<char> all = ranks.gather(own);
  std::vector<std::string_view> values;
  for (const char* at = all.data(); at != all.data() + all.size(); at += values.back().size() + 1)
    values.emplace_back(at);
  if (values.size() != settings.size() * ranks.size())
    throw input_error("the ranks did not make the same calls in the same order");

  for (std::size_t i = 0; i < settings.size(); ++i) {
    const auto value_of = [&](int rank) { return values[rank * settings.size() + i]; };
    for (int first = 0, rank = 1; rank < ranks.size(); ++rank) {
      if (value_of(first).empty()) first = rank;
      if (!value_of(rank).empty() && value_of(rank) != value_of(first))
        throw input_error(formatted("the ranks disagree on {}: rank {} has {}, but rank {} has {}",
                                    settings[i].name, first, value_of(first), rank, value_of(rank)));
    }
  }
}

}  // namespace tessera
