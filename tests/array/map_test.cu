// Users' functions. nvcc allows no device lambda in a test's body, so most are functors.
#include <cstdint>

#include <zlib.h>

#include "tests/array/support.hpp"

namespace tessera::testing {
namespace {

template <int Rank>
using input = tile<const index_t, Rank>;
template <int Rank>
using output = tile<index_t, Rank>;

struct rgb {
  std::uint8_t red, green, blue;
};

struct luma {
  TESSERA_HOST_DEVICE float operator()(rgb pixel) const {
    return 0.3F * pixel.red + 0.6F * pixel.green + 0.1F * pixel.blue;
  }
};

struct at_least {
  index_t bound;
  TESSERA_HOST_DEVICE bool operator()(index_t x) const { return x >= bound; }
};

struct add {
  TESSERA_HOST_DEVICE index_t operator()(index_t a, index_t b) const { return a + b; }
};

struct top_left {
  TESSERA_HOST_DEVICE void operator()(team group, input<2> in, output<2> out) const { group.fill(out, in); }
};

struct first_column {
  TESSERA_HOST_DEVICE void operator()(team group, input<2> in, output<1> out) const {
    group.fill(out, [&](int y) { return in(y, 0); });
  }
};

struct column_sums {
  dims out_shape(const dims& in) const { return {in[1]}; }
  TESSERA_HOST_DEVICE void operator()(team group, input<2> in, output<1> out) const {
    group.fill(out, [&](int x) {
      index_t total = 0;
      for (int y = 0; y < in.shape[0]; ++y) total += in(y, x);
      return total;
    });
  }
};

struct first_row {
  dims out_shape(const dims& in) const { return {in[1]}; }
  TESSERA_HOST_DEVICE void operator()(team group, input<2> in, output<1> out) const {
    group.fill(out, [&](int x) { return in(0, x); });
  }
};

template <class T, int Rank>
struct total {
  TESSERA_HOST_DEVICE void operator()(team group, tile<const T, Rank> in, tile<T, 0> out) const {
    const T result = group.sum(in.shape, in);
    if (group.member() == 0) out() = result;
  }
};

template <int Rank>
struct total_exceeds {
  index_t bound;
  TESSERA_HOST_DEVICE bool operator()(team group, input<Rank> in) const {
    return group.sum(in.shape, in) > bound;
  }
};

struct starts_with_multiple_of_8 {
  TESSERA_HOST_DEVICE bool operator()(team, input<1> in) const { return in(0) % 8 == 0; }
};

struct element_count {
  TESSERA_HOST_DEVICE index_t operator()(team, input<2> in) const { return in.shape.product(); }
};

/// Spreads a record over a new axis, and adds its number.
struct numbered_pairs {
  TESSERA_HOST_DEVICE void operator()(team group, input<1> in, output<2> out) const {
    group.fill(out, [&](int i, int copy) { return in(i) + 100 * copy * in.record; });
  }
};

struct reverse_through_scratch {
  TESSERA_HOST_DEVICE void operator()(team group, input<1> in, output<1> out) const {
    const int length = in.shape[0];
    index_t* const staged = group.scratch<index_t>(length);
    group.for_each(length, [&](int i) { staged[length - 1 - i] = in(i); });
    group.sync();
    group.fill(out, [&](int i) { return staged[i]; });
  }
};

/// The sum of a tile's elements within `radius`, as far as its halo shows them.
struct visible_sum {
  int radius;
  TESSERA_HOST_DEVICE void operator()(team group, input<2> in, output<2> out) const {
    group.for_each(out.shape, [&](int y, int x) {
      out(y, x) = 0;
      for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx)
          if (in.contains(y + dy, x + dx)) out(y, x) += in(y + dy, x + dx);
    });
  }
};

/// Weighs each neighbour differently, so that any misplaced one shows.
template <int Rank>
struct fingerprint {
  per_axis<int, Rank> radius;
  bool crops;

  TESSERA_HOST_DEVICE std::uint32_t operator()(window<std::uint16_t, Rank> around) const {
    return mix(around, static_cast<std::uint32_t>(around.position(0)));
  }
  template <class... Offset>
  TESSERA_HOST_DEVICE std::uint32_t mix(const window<std::uint16_t, Rank>& around, std::uint32_t hash,
                                        Offset... offset) const {
    if constexpr (sizeof...(Offset) == Rank) {
      if (!crops || around.contains(offset...)) hash = hash * 31 + around(offset...);
    } else {
      for (int d = -radius[sizeof...(Offset)]; d <= radius[sizeof...(Offset)]; ++d)
        hash = mix(around, hash, offset..., d);
    }
    return hash;
  }
};

/// Only the element that holds 17 looks two rows up.
struct sometimes_far {
  TESSERA_HOST_DEVICE index_t operator()(window<index_t, 2> around) const {
    return around(around(0, 0) == 17 ? -2 : 0, 1);
  }
};

chunked<double> doubled(const chunked<double>& chunks) {
  return map(chunks, [] TESSERA_HOST_DEVICE(double x) { return 2 * x; });
}

chunked<std::uint8_t> first_channel(const chunked<std::uint8_t>& chunks) {
  return map(chunks,
             [] TESSERA_HOST_DEVICE(team group, tile<const std::uint8_t, 3> in, tile<std::uint8_t, 2> out) {
               group.fill(out, [&](int y, int x) { return in(y, x, 0); });
             });
}

tile_options to_shape(const dims& shape) {
  return {.out_shape = [shape](const dims&) { return shape; }};
}

using Map = array_test;
TESSERA_ON_EACH_DEVICE(Map);

TEST_P(Map, ElementsOfAnyViewAndSize) {
  for (int seed = 0; seed < 20; ++seed) {
    dice roll(seed);
    const int rank = roll.between(0, 4);
    const naive<rgb> pixels = roll.values<rgb>(roll.shape(rank, 200 / (1 + rank * rank)));
    std::vector<float> expected(pixels.values.size());
    std::ranges::transform(pixels.values, expected.begin(), luma{});
    const array<rgb> view = roll.scattered(pixels, how());
    EXPECT_EQ(map(view, luma{}).to_vector(), expected);
    EXPECT_EQ(map(view.contiguous(), luma{}).to_vector(), expected);
  }
  // Aligned or not, and with or without a last, partial pack.
  for (const index_t first : {0, 1, 2})
    EXPECT_EQ(sum(doubled(counting<double>({601}).slice(range{first}).chunk()).unchunk()).item(),
              600 * 601 - first * (first - 1));
}

TEST_P(Map, AStencilThatLooksPastItsRadiusIsRefused) {
  const auto grid = counting({6, 6});
  EXPECT_REFUSED(map_stencil(grid, sometimes_far{}), "past the radius (1, 1)");
  EXPECT_REFUSED(map_stencil(grid, sometimes_far{}, {.radius = {2, 0}}), "past the radius (2, 0)");
  EXPECT_EQ(map_stencil(grid, sometimes_far{}, {.radius = {2, 1}}).slice(2, 5).item(), 5);
}

TEST_P(Map, ChunksChangeShapeByTheUnionRule) {
  const auto even = counting({2, 20, 10}).chunk({10, 5});
  const auto uneven = counting({2, 20, 10}).chunk({7, 10});
  EXPECT_EQ(layout(map(even, top_left{}, to_shape({2, 2}))), "(2 | 4, 4)");
  EXPECT_EQ(layout(map(even, first_column{})), "(2 | 20, 2)");
  EXPECT_EQ(map(even, first_column{}).plan(), (dims{10, 1}));
  EXPECT_EQ(map(even, total<index_t, 2>{}).unchunk().first().to_vector(), (numbers{2350, 2600, 7350, 7600}));
  const auto narrowed = map(uneven, top_left{}, {.out_shape = [](const dims& in) { return dims{in[0], 4}; }});
  EXPECT_EQ(layout(narrowed), "(2 | 20, 4)");
  EXPECT_EQ(narrowed.unchunk().to_vector(), uneven.unchunk().slice(every, every, range{0, 4}).to_vector());
  EXPECT_REFUSED(map(uneven, top_left{}, to_shape({2, 10})), "axis 0", "uneven", "(7, 10)");
  EXPECT_REFUSED(map(counting({1, 5, 6}).chunk({2, 2}, {.halo = {1}}), first_column{}), "axis 1", "halo");
  EXPECT_REFUSED(map(uneven, top_left{}, {.out_shape = [](const dims& in) { return dims{in[0], in[0]}; }}),
                 "axis 1", "another length");
  EXPECT_REFUSED(map(counting({2, 4}).chunk({2}), numbered_pairs{}, to_shape({2, 2})), "cannot gain axes");
  EXPECT_REFUSED(map(even, top_left{}, to_shape({2})), "(2)", "2 axes");
  EXPECT_REFUSED(map(even, top_left{}, to_shape({2, 0})), "(2, 0)");
  EXPECT_REFUSED(map(y().with_split(1), top_left{}), "2 axes", "(2 | 3, 4, 5)");

  const auto small = counting({1, 4, 6}).chunk({2, 3});
  EXPECT_EQ(map(small, top_left{}, to_shape({1, 2})).unchunk().to_vector(),
            (numbers{0, 1, 3, 4, 12, 13, 15, 16}));
  const auto rows = map(small, first_row{}).unchunk();
  EXPECT_EQ(layout(rows), "(1 | 6, 2)");
  EXPECT_EQ(rows.to_vector(), (numbers{0, 3, 1, 4, 2, 5, 12, 15, 13, 16, 14, 17}));
}

TEST_P(Map, GenericGivesOneElementForEachChunk) {
  const auto counts = map_generic(counting({1, 5, 6}).chunk({2, 4}), element_count{});
  EXPECT_EQ(layout(counts), "(1, 3, 2 | )");
  EXPECT_EQ(counts.to_vector(), (numbers{8, 4, 8, 4, 4, 2}));
}

TEST_P(Map, Records) {
  EXPECT_EQ(layout(map(b(), column_sums{})), "(2 | 4)");
  EXPECT_EQ(map(b(), column_sums{}).to_vector(), (numbers{12, 15, 18, 21, 48, 51, 54, 57}));
  EXPECT_EQ(layout(map(b(), total<index_t, 2>{})), "(2 | )");
  EXPECT_EQ(map(b(), total<index_t, 2>{}).to_vector(), (numbers{66, 210}));
  EXPECT_EQ(layout(map(b().keyed_by({2}), top_left{})), "(4 | 2, 3)");
  EXPECT_EQ(map(b().keyed_by({2}), top_left{}).to_vector(), b().transpose({2, 0, 1}).to_vector());
  EXPECT_EQ(map(counting({2, 2}), numbered_pairs{}, to_shape({2, 2})).to_vector(),
            (numbers{0, 0, 1, 1, 2, 102, 3, 103}));
  EXPECT_REFUSED(map(counting({2, 2}), numbered_pairs{}), "out_shape");
}

TEST_P(Map, FilterKeepsRecordsInOrder) {
  EXPECT_EQ(layout(filter(b(), total_exceeds<2>{100})), "(1 | 3, 4)");
  EXPECT_EQ(filter(b(), total_exceeds<2>{1000}).shape(), dims{0});
  const auto multiples = filter(b().keyed_by({0, 1}), starts_with_multiple_of_8{});
  EXPECT_EQ(layout(multiples), "(3 | 4)");
  EXPECT_EQ(multiples.slice(every, 0).to_vector(), (numbers{0, 8, 16}));

  const auto kept = filter(counting({2, 3, 2}, 2), total_exceeds<1>{8});
  EXPECT_EQ(layout(kept), "(4 | 2)");
  EXPECT_EQ(map(kept, total<index_t, 1>{}).to_vector(), (numbers{9, 13, 17, 21}));
  EXPECT_REFUSED(filter(b(), at_least{0}), "one verdict for each record");

  naive<index_t> many = dice(5).values<index_t>({20'000});
  const auto positive = filter(vector_of(many.values), at_least{1}).to_vector();
  std::erase_if(many.values, [](index_t x) { return x < 1; });
  EXPECT_EQ(positive, many.values);
}

TEST_P(Map, StatisticsSurviveEmptiedChunks) {
  const auto kept = filter(counting({10}, 0).chunk({3}).values_to_keys({0}).unchunk(), at_least{7});
  EXPECT_EQ(minimum(kept).item(), 7);
  EXPECT_EQ(maximum(kept).item(), 9);
  EXPECT_EQ(mean(kept).item(), 8);
  EXPECT_NEAR(standard_deviation(kept).item(), 0.816497, 1e-6);
}

TEST_P(Map, Reduce) {
  EXPECT_EQ(reduce(b(), add{}).shape(), (dims{3, 4}));
  EXPECT_EQ(reduce(b(), add{}).slice(2, 3).item(), 34);
  EXPECT_EQ(reduce(b(), add{}, {.axes = {0, 2}}).to_vector(), (numbers{60, 92, 124}));
  EXPECT_EQ(reduce(b(), add{}, {.axes = {1}, .keep_dims = true}).shape(), (dims{2, 1, 4}));
  EXPECT_EQ(reduce(counting({10'001}), add{}).item(), 50'005'000);
  EXPECT_REFUSED(reduce(counting({0}), add{}), "no elements");
}

TEST_P(Map, Stacks) {
  const auto batches = counting({10, 4}).stack(2, 2);
  const auto narrowed =
      map(batches, top_left{}, {.out_shape = [](const dims& in) { return dims{in[0], 3}; }});
  EXPECT_EQ(layout(narrowed.unstack()), "(10 | 3)");
  EXPECT_EQ(narrowed.unstack().to_vector(), batches.unstack().slice(every, range{0, 3}).to_vector());
  EXPECT_EQ(layout(map(batches, first_column{}).unstack()), "(10 | )");
  EXPECT_EQ(layout(map(counting({2, 3, 4}, 2).stack(4), first_column{}).unstack()), "(2, 3 | )");
  const auto sums = map(batches, column_sums{}).unstack();
  EXPECT_EQ(layout(sums), "(6 | 4)");
  EXPECT_EQ(sums.slice(every, 0).to_vector(), (numbers{4, 20, 16, 44, 60, 36}));
  EXPECT_EQ(layout(map(counting({8, 4}).stack(4), column_sums{}).unstack()), "(2 | 4)");
  EXPECT_REFUSED(map(batches, top_left{}, {.out_shape = [](const dims& in) { return dims{in[0] + 1, 4}; }}),
                 "(3, 4)", "(4, 4)");
}

TEST_P(Map, ScratchOfAnySize) {
  for (const index_t length : {1, 1000, 40'000}) {
    const auto rows = counting({2, length});
    EXPECT_EQ(
        map(rows, reverse_through_scratch{}, {.scratch_bytes = scratch_size<index_t>(length)}).to_vector(),
        rows.slice(every, range{.step = -1}).to_vector());
  }
  if (!on_gpu()) {
    EXPECT_REFUSED(map(counting({2, 100}), reverse_through_scratch{}, {.scratch_bytes = 64}), "832", "64");
  }
}

TEST_P(Map, TeamSumsHaveTheSameBitsEverywhere) {
  const naive<float> dense = dice(6).values<float>({3, 37, 41});
  const auto host = array<float>::from(dense.values, dense.shape);
  const auto sums = map(host.to(how()), total<float, 2>{}).to_vector();
  EXPECT_TRUE(same_bits(sums, map(host, total<float, 2>{}).to_vector()));
  EXPECT_NEAR(sums[0], std::accumulate(dense.values.begin(), dense.values.begin() + 37 * 41, 0.0), 0.01);
}

TEST_P(Map, TilesWithAHaloGiveTheUnchunkedResult) {
  for (int seed = 0; seed < 20; ++seed) {
    dice roll(seed);
    const auto whole = counting(join({2}, roll.shape(2, 30)));
    const int radius = roll.between(0, 3);
    const dims lengths = {roll.between(1, whole.shape()[1]), roll.between(1, whole.shape()[2])};
    const auto chunks = whole.chunk(lengths, {.halo = {radius + roll.between(0, 1)}});
    const auto box = array<double>::ones({2 * radius + 1, 2 * radius + 1});
    EXPECT_EQ(map(chunks, visible_sum{radius}, {.piece = roll.shape(2, 12)}).unchunk().to_vector(),
              convolve(whole.astype<double>(), box, {border::constant}).astype<index_t>().to_vector());
  }
  EXPECT_REFUSED(map(b(), first_column{}, {.piece = {1, 1}}), "axis 1", "resizes");
  EXPECT_REFUSED(map(b(), top_left{}, {.piece = {1}}), "(1)", "(3, 4)");
}

/// `fingerprint` at one index. On each axis, a halo short of the radius bounds the image.
std::uint32_t naive_fingerprint(const naive<std::uint16_t>& dense, const dims& at, const dims& plan,
                                const dims& halo, const stencil_options<std::uint16_t>& options) {
  dims span = options.radius;
  for (int i = 0; i < span.size(); ++i) span[i] = 2 * options.radius[i] + 1;
  std::uint32_t hash = at[options.axes[0]];
  for_each_index(span, [&](const dims& cell) {
    dims source = at;
    bool exists = true;
    for (int i = 0; i < span.size(); ++i) {
      const index_t axis = options.axes[i];
      const index_t start = at[axis] / plan[axis] * plan[axis];
      const bool bounded = halo[axis] < options.radius[i];
      const index_t begin = bounded ? std::max<index_t>(start - halo[axis], 0) : 0;
      const index_t end =
          bounded ? std::min(start + plan[axis] + halo[axis], dense.shape[axis]) : dense.shape[axis];
      source[axis] =
          begin + naive_border(at[axis] + cell[i] - options.radius[i] - begin, end - begin, options.border);
      exists = exists && source[axis] >= begin;
    }
    if (exists || options.border == border::constant)
      hash = hash * 31 + (exists ? dense[source] : options.fill);
  });
  return hash;
}

template <int Rank>
void check_stencils(const execution& how, index_t longest) {
  for (int seed = 0; seed < 24; ++seed) {
    dice roll(seed);
    const int rank = Rank + roll.between(0, 1);
    stencil_options<std::uint16_t> options = {
        {}, all_borders[seed % 6], 77, roll.permutation(rank).first(Rank)};
    fingerprint<Rank> f = {{}, options.border == border::crop};
    dims shape = roll.shape(rank, 4);
    dims halo = roll.shape(rank, 2);
    for (int i = 0; i < Rank; ++i) {
      options.radius.push_back(f.radius[i] = roll.between(0, 4 - Rank) + (i == 0));
      shape[options.axes[i]] = roll.between(1, seed % 2 == 0 ? longest : 4);
      halo[options.axes[i]] = seed < 12 ? f.radius[i] + roll.between(0, 1) : roll.between(0, f.radius[i]);
    }
    dims plan = shape;
    for (int axis = 0; axis < rank; ++axis) plan[axis] = roll.between(1, shape[axis]);

    const naive<std::uint16_t> dense = roll.values<std::uint16_t>(shape);
    std::vector<std::uint32_t> expected;
    for_each_index(shape, [&](const dims& at) {
      expected.push_back(naive_fingerprint(dense, at, plan, halo, options));
    });
    const auto view = roll.scattered(dense, how).with_split(0);
    EXPECT_TRUE(map_stencil(view.chunk(plan, {.halo = halo}), f, options).unchunk().to_vector() == expected)
        << "rank " << Rank << ", seed " << seed;
  }
}

TEST_P(Map, StencilsMatchTheOracleForAnyShapeViewAndChunking) {
  check_stencils<1>(how(), 20'000);
  check_stencils<2>(how(), 300);
  check_stencils<3>(how(), 30);
  const auto image = array<std::uint16_t>::ones({4, 4}, how());
  EXPECT_REFUSED(map_stencil(image, fingerprint<3>{}), "3 axes", "(4, 4)");
  EXPECT_REFUSED(map_stencil(image, fingerprint<2>{}, {.radius = {-1}}), "(-1)");
  EXPECT_REFUSED(map_stencil(image, fingerprint<2>{}, {.radius = {1, 1, 1}}), "(1, 1, 1)");
}

#ifdef __CUDACC__
TEST(MapOnAStream, FollowsTheCallersQueuedWork) {
  TESSERA_NEEDS_GPU();
  const int last_gpu = list_gpus().back().ordinal;
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaSetDevice(last_gpu), cudaSuccess);
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    const auto bytes =
        array<std::uint8_t>::uninitialized({40, 50}, {.device = device::cuda(last_gpu), .stream = stream});
    ASSERT_EQ(cudaMemsetAsync(bytes.data(), 3, bytes.size(), stream), cudaSuccess);
    ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
    const auto smooth = gaussian_filter(median_filter(bytes.transpose().contiguous(), footprint::disk(2)), 1);
    const auto rows = filter(smooth.astype<index_t>(), total_exceeds<1>{0});
    EXPECT_EQ(sum(rows).to({.device = device::cuda(0)}).item(), 3 * 40 * 50);
    int current = -1;
    cudaGetDevice(&current);
    EXPECT_EQ(current, 0);
  }
  cudaStreamDestroy(stream);
}
#endif

std::uint32_t checksum(const array<std::uint8_t>& values) {
  const std::vector<std::uint8_t> bytes = values.to_vector();
  return crc32_z(0, bytes.data(), bytes.size());
}

TEST_P(Map, TheBoltNotebookHasItsChecksums) {
  EXPECT_EQ(doubled(array<double>::ones({2, 20, 10}, how()).chunk({10, 5})).unchunk().to_vector(),
            std::vector<double>(400, 2));

  std::vector<std::uint8_t> pixels;
  for_each_index({2, 427, 640, 3}, [&](const dims& at) {
    const index_t y = at[1];
    const index_t x = at[2];
    pixels.push_back(3 * x + 5 * y + x * y / 64 + (x * x + 7 * y * y) % 61 + 40 * at[0] + 85 * at[3]);
  });
  const auto photos = array<std::uint8_t>::from(pixels, {2, 427, 640, 3}, how());
  ASSERT_EQ(checksum(photos), 0x424b75b9);
  const auto crop = photos.slice(every, range{0, 400}, range{0, 600});
  const auto gray = first_channel(crop.chunk({100, 100, 3}));
  EXPECT_EQ(gray.count(), 48);
  EXPECT_EQ(layout(gray), "(2 | 400, 600, 1)");
  EXPECT_EQ(checksum(gray.unchunk().squeeze()), 0xecfbc437);

  const auto smooth = [](const chunked<std::uint8_t>& chunks) {
    return median_filter(chunks, footprint::disk(20), {.border = border::crop, .axes = {1, 2}})
        .unchunk()
        .squeeze();
  };
  EXPECT_EQ(checksum(smooth(gray)), 0xc503860e);
  EXPECT_EQ(checksum(smooth(first_channel(crop.chunk({100, 100, 3}, {.halo = {20, 20, 0}})))), 0xe319e888);
}

}  // namespace
}  // namespace tessera::testing
