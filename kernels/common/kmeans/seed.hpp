// Greedy k-means++ on a weighted sample. A step tries a few candidates, keeps the one that leaves the least
// mass (weight * distance to the nearest seed), and draws the next candidates in proportion to mass.
//
// Masses are summed in a tree with 32 children a node. Its shape is fixed, so float64 sums are reproducible,
// and a draw is one walk from the root.
#pragma once
#include "kernels/common/kmeans/views.hpp"
#include "kernels/common/random.hpp"

namespace tessera::kernels {

/// Level 0 holds the sum of each panel, and the last level the root. Levels are padded with zeros.
struct sum_tree {
  static constexpr int arity = point_panels::height;

  int leaves;

  TESSERA_INLINE int nodes(int level) const { return ((leaves - 1) >> 5 * level) + 1; }
  TESSERA_INLINE int levels() const {
    int level = 0;
    while (nodes(level) > 1) ++level;
    return level + 1;
  }
  TESSERA_INLINE int start(int level) const {
    int offset = 0;
    for (int below = 0; below < level; ++below) offset += round_up(nodes(below), arity);
    return offset;
  }
  TESSERA_INLINE int size() const { return start(levels()); }
};

struct greedy_state {
  static constexpr int max_trials = 32;

  point_panels sample;
  const double* weights;  ///< 0 for the points that pad the last panel
  sum_tree tree;
  random_stream random;
  center_table candidates;  ///< one a trial
  center_table seeds;
  double* nearest;  ///< [trials][points]: the distance to the nearest seed, if the trial's candidate is one
  double* sums;     ///< [trials][tree.size()]
  int* kept;        ///< the trial that won the last step

  TESSERA_INLINE int trials() const { return candidates.k; }
  TESSERA_INLINE index_t points() const { return index_t{tree.leaves} * point_panels::height; }
  TESSERA_INLINE double* nearest_in(int trial) const { return nearest + trial * points(); }
  TESSERA_INLINE double* sums_in(int trial, int level) const {
    return sums + index_t{trial} * tree.size() + tree.start(level);
  }
};

/// Returns the child in whose mass `target` falls, never an empty one, and makes `target` relative to it.
template <class Mass>
TESSERA_INLINE int choose_child(double& target, Mass mass_of) {
  int chosen = 0;
  double before = 0;
  double passed = 0;
  for (int child = 0; child < sum_tree::arity; ++child) {
    const double mass = mass_of(child);
    if (mass > 0 && passed <= target) {
      chosen = child;
      before = passed;
    }
    passed += mass;
  }
  target -= before;
  return chosen;
}

/// Returns the point in whose mass `target` falls.
TESSERA_INLINE index_t find_point(const greedy_state& state, int trial, double target) {
  index_t first = 0;
  for (int level = state.tree.levels() - 2; level >= 0; --level) {
    const double* children = state.sums_in(trial, level) + first;
    first = (first + choose_child(target, [&](int child) { return children[child]; })) * sum_tree::arity;
  }
  const double* nearest = state.nearest_in(trial) + first;
  return first +
         choose_child(target, [&](int child) { return state.weights[first + child] * nearest[child]; });
}

/// Ends a step whose level 0 is filled in. `team` is a thread block or one thread; it shares `drawn`.
template <class Team>
TESSERA_INLINE void keep_best_trial(Team team, const greedy_state& state, int step, index_t* drawn) {
  const int trials = state.trials();
  const int root = state.tree.levels() - 1;
  for (int level = 1; level <= root; ++level) {
    const int nodes = state.tree.nodes(level);
    const double* children = state.sums_in(0, level - 1);
    double* parents = state.sums_in(0, level);
    team.for_each(trials * nodes, [&, size = index_t{state.tree.size()}](int i) {
      const index_t start = i / nodes * size;
      parents[start + i % nodes] = fold<sum_tree::arity>(children + start + i % nodes * sum_tree::arity);
    });
    team.sync();
  }

  int best = 0;
  for (int trial = 1; trial < trials; ++trial)
    if (*state.sums_in(trial, root) < *state.sums_in(best, root)) best = trial;
  const double mass = *state.sums_in(best, root);
  team.for_each(1, [&](int) { *state.kept = best; });
  team.for_each(trials, [&](int trial) {
    drawn[trial] = find_point(state, best, mass * state.random.branch(step).uniform(trial));
  });
  team.sync();

  // With no mass left every point is a seed already, and the remaining seeds repeat this one.
  team.for_each(state.sample.columns, [&](int j) {
    const double seed = state.seeds[step][j] = state.candidates[best][j];
    for (int trial = 0; trial < trials; ++trial)
      state.candidates[trial][j] = mass > 0 ? state.sample(drawn[trial], j) : seed;
  });
}

}  // namespace tessera::kernels
