#include "host/kmeans/seeding/merge.hpp"

#include <algorithm>
#include <numeric>

#include "host/points/download.hpp"
#include "host/points/refusals.hpp"

namespace tessera {
namespace {

struct pairing {
  double cost;
  int kept;
  int dropped;

  auto operator<=>(const pairing&) const = default;
};

/// Each center with its partner, cheapest first.
std::vector<pairing> offers_of(const std::vector<kernels::merge_partner>& partners) {
  std::vector<pairing> offers;
  for (const kernels::merge_partner& partner : partners) {
    const auto own = static_cast<int>(offers.size());
    const auto other = static_cast<int>(partner.center);
    offers.push_back({partner.cost, std::min(own, other), std::max(own, other)});
  }
  std::ranges::sort(offers);
  return offers;
}

void merge(weighted_centers& centers, const pairing& pair, tessera::metric metric) {
  const std::span<double> kept = centers[pair.kept];
  const std::span<double> dropped = centers[pair.dropped];
  const double weight = centers.weights[pair.kept] += centers.weights[pair.dropped];

  move_towards(kept, dropped, centers.weights[pair.dropped] / weight);
  if (metric != metric::cosine) return;
  const double norm = kernels::usable_norm(
      sum_of_squares(kernels::serial_team{}, static_cast<int>(kept.size()), [&](int j) { return kept[j]; }));
  for (std::size_t j = 0; j < kept.size(); ++j) kept[j] = norm > 0 ? kept[j] / norm : dropped[j];
}

}  // namespace

std::vector<int> weighted_centers::remove(const std::vector<bool>& unwanted) {
  std::vector<int> numbers(size(), -1);
  const auto count = static_cast<int>(std::count(unwanted.begin(), unwanted.end(), false));
  for (int center = 0, last = size() - 1; center < count; ++center) {
    int from = center;
    if (unwanted[center]) {
      while (unwanted[last]) --last;
      from = last--;
      std::ranges::copy((*this)[from], (*this)[center].begin());
      weights[center] = weights[from];
    }
    numbers[from] = center;
  }
  weights.resize(count);
  centers.resize(count);
  return numbers;
}

void weighted_centers::remove_weightless(int fewest) {
  std::vector<bool> weightless(size());
  for (int center = size() - 1, left = size(); center >= 0 && left > fewest; --center)
    if (weights[center] == 0) weightless[center] = true, --left;
  remove(weightless);
}

void move_towards(std::span<double> center, std::span<const double> goal, double fraction) {
  for (std::size_t j = 0; j < center.size(); ++j)
    center[j] = fraction == 1 ? goal[j] : center[j] + fraction * (goal[j] - center[j]);
}

std::vector<kernels::merge_partner> cheapest_partners(const job& work, const weighted_centers& centers,
                                                      const std::vector<index_t>& queries) {
  const queue& on = work.queue;
  const auto count = static_cast<int>(queries.size());
  const buffer values = upload_centers(on, centers.centers);
  const int columns = centers.centers.columns();
  const buffer weights = on.upload(centers.weights);
  const buffer numbers = on.upload(queries);
  const buffer panels = on.zeros<double>(kernels::point_panels::size_for(count, columns));
  const kernels::partner_search search{{panels.as<double>(), columns},
                                       numbers.as<index_t>(),
                                       count,
                                       {values.as<double>(), centers.size(), columns},
                                       weights.as<double>()};
  work.backend.gather(on, search.centers.as_rows(), search.numbers, 0, count, search.queries);
  const buffer partners = on.allocate<kernels::merge_partner>(count);
  work.backend.find_partners(on, search, partners.as<kernels::merge_partner>());
  return on.download(partners.as<kernels::merge_partner>(), count);
}

// A search for partners serves many merges. Centers that crowd one cluster make more cheap offers than they
// need merges, so as many offers as there are merges to make never reach across clusters. Dearer ones are
// taken too while they cost about the same.
void merge_down(const job& work, weighted_centers& centers, int k, tessera::metric metric) {
  constexpr double leeway = 1.5;
  centers.remove_weightless(k);
  std::vector<kernels::merge_partner> partners(centers.size());
  std::vector<index_t> queries(centers.size());
  std::ranges::iota(queries, 0);
  while (centers.size() > k) {
    work.progress->poll();
    const std::vector<kernels::merge_partner> found = cheapest_partners(work, centers, queries);
    for (std::size_t i = 0; i < found.size(); ++i) partners[queries[i]] = found[i];
    const std::vector<pairing> offers = offers_of(partners);
    int excess = centers.size() - k;
    const double dearest = leeway * offers[excess - 1].cost;
    std::vector<bool> changed(centers.size());
    std::vector<bool> dropped(centers.size());
    for (const pairing& pair : offers) {
      if (excess == 0 || pair.cost > dearest) break;
      if (changed[pair.kept] || changed[pair.dropped]) continue;
      merge(centers, pair, metric);
      changed[pair.kept] = changed[pair.dropped] = dropped[pair.dropped] = true;
      --excess;
    }
    if (excess == centers.size() - k) refuse_changed_values();  // only a negative cost exceeds its own leeway
    // Merging two clusters makes them no cheaper a partner for a third, so most partners stand.
    const std::vector<int> numbers = centers.remove(dropped);
    const std::vector<kernels::merge_partner> before =
        std::exchange(partners, std::vector<kernels::merge_partner>(centers.size()));
    queries.clear();
    for (std::size_t old = 0; old < numbers.size(); ++old) {
      if (dropped[old]) continue;
      partners[numbers[old]] = {before[old].cost, numbers[before[old].center]};
      if (changed[old] || changed[before[old].center]) queries.push_back(numbers[old]);
    }
  }
}

}  // namespace tessera
