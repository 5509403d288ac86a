#include <array>
#include <cmath>
#include <limits>

#include "kernels/common/array/steps.hpp"
#include "tests/array/support.hpp"

namespace tessera::testing {
namespace {

using Views = array_test;
TESSERA_ON_EACH_DEVICE(Views);

TEST_P(Views, ConstructorsFillAndSplit) {
  EXPECT_EQ(layout(y()), "(2, 3 | 4, 5)");
  EXPECT_EQ(y().size(), 120);
  EXPECT_EQ(y().first().to_vector(), counting({4, 5}).to_vector());
  EXPECT_EQ(layout(array<double>::ones({2, 20, 10}, how())), "(2 | 20, 10)");
  EXPECT_EQ(array<double>::ones({2, 2}, how()).to_vector(), std::vector<double>(4, 1));
  EXPECT_EQ(array<short>::zeros({3}, how()).to_vector(), std::vector<short>(3, 0));
  EXPECT_EQ(array<float16>::ones({}, how()).item().bits, 0x3c00);
  EXPECT_TRUE(array<int>::zeros({0, 3}, how()).transpose().to_vector().empty());
  EXPECT_REFUSED(array<int>::zeros({2, -1}, how()), "(2, -1)");
  EXPECT_REFUSED(array<int>::zeros({index_t{1} << 40, index_t{1} << 40}, how()), "shape");
  EXPECT_REFUSED(array<int>::zeros({1, 1, 1, 1, 1, 1, 1, 1, 1}, how()), "at most 8");
  EXPECT_REFUSED(array<index_t>::from(numbers(5), {2, 3}, how()), "(2, 3)", "not 5");
  EXPECT_REFUSED(b().item(), "(2, 3, 4)");
  EXPECT_REFUSED(any_array(b()).as<float>(), "int64", "float32");
}

TEST_P(Views, WrapsAndWritesTheCallersMemory) {
  const auto memory = counting({6});
  const auto wrapped = array<index_t>::wrap(memory.data(), {2, 2}, {3, 1});
  EXPECT_EQ(wrapped.data(), memory.data());
  EXPECT_EQ(wrapped.how().device, GetParam());
  wrapped.assign(array<index_t>::full({2, 2}, -1));
  EXPECT_EQ(memory.to_vector(), (numbers{-1, -1, 2, -1, -1, 5}));
  EXPECT_EQ(wrapped.as_matrix().stride(), 3);
  EXPECT_REFUSED(wrapped.transpose().as_matrix(), "(1, 3)", "contiguous");
  EXPECT_REFUSED(wrapped.assign(b()), "(2, 2)", "(2, 3, 4)");
  EXPECT_REFUSED(array<int>::wrap(nullptr, {2}), "null");
  EXPECT_REFUSED(array<index_t>::wrap(memory.data(), {2, 2}, {1}), "(1)", "(2, 2)");
}

TEST_P(Views, MovesBetweenDevices) {
  const auto reversed = b().transpose();
  EXPECT_EQ(reversed.to(how()).data(), reversed.data());
  const auto host = reversed.to({.device = device::cpu()});
  EXPECT_EQ(host.to(how()).to_vector(), reversed.to_vector());
  for (const gpu_info& gpu : on_gpu() ? list_gpus() : std::vector<gpu_info>{}) {
    const auto moved = reversed.to({.device = device::cuda(gpu.ordinal)});
    EXPECT_EQ(device_of(moved.data()), device::cuda(gpu.ordinal));
    EXPECT_EQ(moved.transpose().to_vector(), b().to_vector());
  }
}

TEST_P(Views, SwapAndTranspose) {
  EXPECT_EQ(layout(b().swap({0}, {1})), "(4 | 2, 3)");
  EXPECT_EQ(layout(b().swap({}, {0})), "(2, 3 | 4)");
  EXPECT_EQ(layout(y().swap({0}, {1})), "(3, 5 | 2, 4)");
  EXPECT_EQ(layout(y().swap({0, 1}, {0})), "(4 | 2, 3, 5)");
  EXPECT_EQ(y().swap({0}, {1}).slice(2, 4, 1, 3).item(), 119);
  EXPECT_EQ(layout(y().transpose({3, 0, 2, 1})), "(5, 2 | 4, 3)");
  EXPECT_EQ(layout(b().transpose()), "(4 | 3, 2)");
  EXPECT_EQ(b().swapaxes(0, 2).to_vector(), b().transpose().to_vector());
  EXPECT_EQ(layout(y().transpose_keys({1, 0})), "(3, 2 | 4, 5)");
  EXPECT_EQ(layout(y().transpose_values({1, 0})), "(2, 3 | 5, 4)");
  EXPECT_EQ(layout(b().keyed_by({2, 0})), "(2, 4 | 3)");
  EXPECT_EQ(b().keyed_by({1}).first().to_vector(), (numbers{0, 1, 2, 3, 12, 13, 14, 15}));
  EXPECT_REFUSED(b().swap({0}, {}), "no key axis");
  EXPECT_REFUSED(b().swap({0}, {2}), "(3, 4)", "axis 2");
  EXPECT_REFUSED(b().transpose({0, 1}), "(0, 1)", "(2, 3, 4)");
  EXPECT_REFUSED(b().transpose({0, 1, 1}), "twice");
  EXPECT_REFUSED(b().transpose({0, 1, -1}), "axis -1");
}

TEST_P(Views, ReshapeAndSqueeze) {
  EXPECT_EQ(layout(y().reshape({6, 20})), "(6 | 20)");
  EXPECT_EQ(layout(y().reshape({3, 2, 2, 10})), "(3, 2 | 2, 10)");
  EXPECT_EQ(layout(b().reshape({2, 1, 12})), "(2 | 1, 12)");
  EXPECT_EQ(layout(b().with_split(3).reshape({24})), "(24 | )");
  EXPECT_EQ(layout(y().reshape_keys({6, 1})), "(6, 1 | 4, 5)");
  EXPECT_EQ(layout(y().reshape_values({20})), "(2, 3 | 20)");
  EXPECT_EQ(b().transpose().reshape({4, 6}).first().to_vector(), (numbers{0, 12, 4, 16, 8, 20}));
  EXPECT_REFUSED(y().reshape({2, 60}), "(2, 3 | 4, 5)", "(2, 60)");
  EXPECT_REFUSED(y().reshape({6, -1}), "(6, -1)");
  EXPECT_REFUSED(y().reshape({6, -4, -5}), "(6, -4, -5)");

  EXPECT_EQ(layout(counting({1, 3, 1, 4}, 2).squeeze()), "(3 | 4)");
  EXPECT_EQ(layout(counting({1, 3, 1, 4}, 2).squeeze({2})), "(1, 3 | 4)");
  EXPECT_EQ(layout(counting({1, 3}).squeeze()), "( | 3)");
  EXPECT_REFUSED(b().squeeze({0}), "axis 0", "extent 2");
}

TEST_P(Views, Slices) {
  EXPECT_EQ(layout(b().slice(1)), "( | 3, 4)");
  EXPECT_EQ(layout(b().slice(every, 1)), "(2 | 4)");
  EXPECT_EQ(b().slice(1, 2, 3).item(), 23);
  EXPECT_EQ(b().slice(-1, -1, -1).item(), 23);
  EXPECT_EQ(layout(b().slice(every, range{0, 9}, range{.step = 2})), "(2 | 3, 2)");
  EXPECT_EQ(b().slice(every, range{2, 0, -1}, 0).to_vector(), (numbers{8, 4, 20, 16}));
  EXPECT_EQ(b().slice(range{.step = -1}, 0, 0).to_vector(), (numbers{12, 0}));
  EXPECT_EQ(b().slice(0, range{.step = -1}, 0).to_vector(), (numbers{8, 4, 0}));
  EXPECT_EQ(b().slice(0, 0, range{-99, -1, 2}).to_vector(), (numbers{0, 2}));
  EXPECT_EQ(b().slice(0, 0, range{.step = std::numeric_limits<index_t>::min()}).item(), 3);
  EXPECT_REFUSED(b().slice(every, range{2, 2}), "2:2", "axis 1");
  EXPECT_REFUSED(b().slice(2), "index 2", "(2, 3, 4)");
  EXPECT_REFUSED(b().slice(range{.step = 0}), "step");
  EXPECT_REFUSED(b().slice(0, 0, 0, 0), "4 indices");
}

TEST_P(Views, IndexLists) {
  using list = index_list;
  EXPECT_EQ(layout(b().slice(every, list{2, 0})), "(2 | 2, 4)");
  EXPECT_EQ(b().slice(every, list{2, 0}, 0).to_vector(), (numbers{8, 0, 20, 12}));
  EXPECT_EQ(layout(b().slice(0, every, list{0, 1})), "( | 3, 2)");
  EXPECT_EQ(b().slice(0, every, list{0, -1}).to_vector(), (numbers{0, 3, 4, 7, 8, 11}));
  EXPECT_EQ(b().slice(list{1, 0, 1, 1}).slice(every, 0, 0).to_vector(), (numbers{12, 0, 12, 12}));
  EXPECT_EQ(layout(b().slice(list{0, 1}, list{0, 2}, list{1, 3})), "(2 | )");
  EXPECT_EQ(b().slice(list{0, 1}, list{0, 2}, list{1, 3}).to_vector(), (numbers{1, 23}));
  EXPECT_EQ(b().slice(list{1, 0}, list{0, 2}, list{1, 3}).to_vector(), (numbers{13, 11}));
  EXPECT_REFUSED(b().slice(list{0, 1}, list{0, 2}), "lists on 2 axes");
  EXPECT_REFUSED(b().slice(list{0, 1}, list{0}, list{1, 3}), "1 entries", "has 2");
  EXPECT_REFUSED(b().slice(every, list{3}), "index 3");
}

TEST_P(Views, SlicingAndChunkingCopyNothing) {
  const auto whole = b();
  EXPECT_EQ(whole.slice(1, range{2, 0, -1}, range{1, 4, 2}).squeeze().data(), whole.data() + 21);
  EXPECT_EQ(whole.chunk({2, 3}, {.halo = {1}}).unchunk().data(), whole.data());
  EXPECT_EQ(whole.chunk({2, 3}).at(7).data(), whole.data() + 23);
  EXPECT_EQ(whole.swap({0}, {1}).data(), whole.data());
  EXPECT_EQ(whole.reshape({2, 12}).stack(1).unstack().data(), whole.data());
}

TEST_P(Views, Concatenate) {
  EXPECT_EQ(layout(b().concatenate(b())), "(4 | 3, 4)");
  const auto joined = b().concatenate(b().to({.device = device::cpu()}), 2);
  EXPECT_EQ(layout(joined), "(2 | 3, 8)");
  EXPECT_EQ(joined.slice(1, 0).to_vector(), (numbers{12, 13, 14, 15, 12, 13, 14, 15}));
  EXPECT_REFUSED(b().concatenate(b().transpose()), "(2 | 3, 4)", "(4 | 3, 2)");
  EXPECT_REFUSED(b().concatenate(b().with_split(2)), "(2, 3 | 4)");
  EXPECT_REFUSED(b().concatenate(b(), 3), "axis 3");
}

TEST_P(Views, AstypeAndClip) {
  EXPECT_EQ(vector_of<double>({1.9, -1.9, 1e30, -1e30, NAN}).astype<int>().to_vector(),
            (std::vector<int>{1, -1, INT32_MAX, INT32_MIN, 0}));
  EXPECT_EQ(vector_of<int>({300, -1}).astype<std::uint8_t>().to_vector(),
            (std::vector<std::uint8_t>{44, 255}));
  EXPECT_EQ(vector_of<float>({2049, 1e6}).astype<float16>().astype<float>().to_vector(),
            (std::vector<float>{2048, INFINITY}));
  EXPECT_EQ(vector_of<index_t>({INT64_MAX}).astype<std::uint64_t>().item(), INT64_MAX);
  EXPECT_EQ(vector_of<short>({-3}).astype<float>(casting::safe).item(), -3);
  EXPECT_REFUSED(b().astype<int>(casting::safe), "int32", "int64");
  EXPECT_REFUSED(vector_of<short>({1}).astype<std::uint32_t>(casting::safe), "uint32", "int16");

  EXPECT_EQ(counting({5}).clip(1, 3).to_vector(), (numbers{1, 1, 2, 3, 3}));
  EXPECT_EQ(counting({3}).clip({}, 1).to_vector(), (numbers{0, 1, 1}));
  EXPECT_EQ(counting({3}).clip(1, {}).to_vector(), (numbers{1, 1, 2}));
  EXPECT_EQ(counting({3}).clip(2, 1).to_vector(), (numbers{1, 1, 1}));
  EXPECT_TRUE(std::isnan(vector_of<float>({NAN}).clip(0, 1).item()));
}

TEST_P(Views, EveryPairOfTypesKeepsSmallIntegers) {
  const any_array values = counting({1100}).clip({}, 100).slice(range{.step = -1});
  for (int from = 0; from < detail::dtype_count; ++from)
    for (int to = 0; to < detail::dtype_count; ++to)
      EXPECT_EQ(values.astype(dtype(from)).astype(dtype(to)).astype(dtype::int64).as<index_t>().to_vector(),
                values.as<index_t>().to_vector())
          << from << " to " << to;
}

template <class T>
void check_random_copies(const execution& how) {
  for (int seed = 0; seed < 40; ++seed) {
    dice roll(seed);
    const int rank = roll.between(1, 8);
    const naive<T> dense =
        roll.values<T>(roll.shape(rank, std::array{9000, 300, 40, 12, 7, 5, 4, 3}[rank - 1]));
    const array<T> view = roll.scattered(dense, how);
    ASSERT_TRUE(same_bits(view.to_vector(), dense.values)) << dense.shape << " strides " << view.strides();

    const dims order = roll.permutation(rank);
    std::vector<T> expected;
    for_each_index(dense.shape.select(order), [&](const dims& index) {
      dims source = index;
      for (int axis = 0; axis < rank; ++axis) source[order[axis]] = index[axis];
      expected.push_back(dense[source]);
    });
    ASSERT_TRUE(same_bits(view.contiguous().transpose(order).to_vector(), expected)) << dense.shape << order;
  }
}

TEST_P(Views, AnyViewOfAnyElementSizeCopiesRight) {
  check_random_copies<std::uint8_t>(how());
  check_random_copies<std::uint16_t>(how());
  check_random_copies<std::array<char, 3>>(how());
  check_random_copies<float>(how());
  check_random_copies<double>(how());
  check_random_copies<std::array<index_t, 2>>(how());
}

TEST(Masks, CanBeReadBack) {
  constexpr bool flags[] = {true, false, true};
  EXPECT_EQ(array<bool>::from(flags, {3}).to_vector(), (std::vector{true, false, true}));
}

TEST_P(Views, KeysSortStablyByAllTheirBitsAndSplitIntoRuns) {
  namespace tiled = kernels::tiled;
  constexpr index_t huge = index_t{1} << 62;
  const array<index_t> keys = vector_of(numbers{huge, 0, -huge, 0, -1, 0, huge});
  const array<index_t> order = tiled::stable_order(keys.raw());
  EXPECT_EQ(order.to_vector(), (numbers{2, 4, 1, 3, 5, 0, 6}));
  EXPECT_EQ(tiled::true_indices(tiled::run_boundaries(keys, order, 4)).to_vector(),
            (numbers{0, 1, 2, 4, 5, 6, 7}));
}

}  // namespace
}  // namespace tessera::testing
