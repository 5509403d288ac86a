#include "host/kmeans/methods/choose_k.hpp"

#include "host/kmeans/checks/underflow.hpp"
#include "host/kmeans/model/scores.hpp"

namespace tessera {

best_start choose_k(dataset& data, kmeans_options options, double unit_weight, std::vector<k_scores>& tried) {
  options.checkpoint = {};
  best_start suggested;
  double highest = -HUGE_VAL;
  double seed_seconds = 0;
  for (auto k = static_cast<int>(options.k); k <= options.last_k; ++k)
    run_starts(data, {options, k, {}}, [&](best_start& found) {
      found.last.reset();
      refuse_underflowed_fit(data, found.state.centers);
      tried.push_back(score_centers(data, found.state.centers,
                                    found.state.error * reported_unit(options.metric), options.seed,
                                    unit_weight));
      seed_seconds += found.seed_seconds;
      if (k == options.k || tried.back().silhouette > highest) suggested = std::move(found);
      highest = std::fmax(highest, tried.back().silhouette);
    });
  suggested.seed_seconds = seed_seconds;
  return suggested;
}

}  // namespace tessera
