#include "tests/array/support.hpp"

namespace tessera::testing {
namespace {

array<double> zeros(const dims& shape, int split = 1) {
  return array<double>::zeros(shape).with_split(split);
}

template <class Pieces>
std::vector<dims> shapes_of(const Pieces& pieces) {
  std::vector<dims> shapes(pieces.count());
  for (index_t i = 0; i < pieces.count(); ++i) shapes[i] = pieces.at(i).shape();
  return shapes;
}

TEST(Chunk, ByLengths) {
  const auto a = zeros({1, 5, 6});
  EXPECT_EQ(shapes_of(a.chunk({2, 4})), (std::vector<dims>{{2, 4}, {2, 2}, {2, 4}, {2, 2}, {1, 4}, {1, 2}}));
  EXPECT_FALSE(a.chunk({2, 4}).is_uniform());
  EXPECT_TRUE(a.chunk({5, 3}).is_uniform());
  EXPECT_EQ(a.chunk({2}).plan(), (dims{2, 6}));
  EXPECT_EQ(a.chunk({2}, {.axes = {1}}).plan(), (dims{5, 2}));
  EXPECT_EQ(a.chunk({2}, {.axes = {0, 1}}).count(), 9);
  EXPECT_REFUSED(a.chunk({6, 6}), "(6, 6)", "(5, 6)", "from 1 to 5");
  EXPECT_REFUSED(a.chunk({0, 2}), "(0, 2)");
  EXPECT_REFUSED(a.chunk({1, 1, 1}), "(1, 1, 1)", "(1 | 5, 6)");
  EXPECT_REFUSED(a.chunk({1}, {.axes = {2}}), "axis 2");
  EXPECT_REFUSED(a.chunk({1, 1}, {.halo = {-1}}), "(-1)");
  EXPECT_REFUSED(a.chunk({1, 1}, {.halo = {1, 1, 1}}), "(1, 1, 1)");
}

TEST(Chunk, ByBytes) {
  const auto a = zeros({1, 20, 10});
  EXPECT_EQ(a.chunk().plan(), (dims{20, 10}));
  EXPECT_EQ(a.chunk(chunk_bytes{500}).plan(), (dims{6, 10}));
  EXPECT_EQ(a.chunk(chunk_bytes{80}).plan(), (dims{1, 10}));
  EXPECT_EQ(a.chunk(chunk_bytes{50}).plan(), (dims{1, 6}));
  EXPECT_EQ(a.chunk(chunk_bytes{8}).plan(), (dims{1, 1}));
  EXPECT_EQ(a.chunk(chunk_bytes{500}, {.axes = {1}}).plan(), (dims{20, 3}));
  EXPECT_EQ(zeros({1, 1000, 1000}).chunk().plan(), (dims{18, 1000}));
  EXPECT_EQ(zeros({1, 10, 200, 300}).chunk().plan(), (dims{1, 62, 300}));
  EXPECT_EQ(array<std::uint8_t>::zeros({1, 400, 600, 3}).chunk().plan(), (dims{83, 600, 3}));
  EXPECT_REFUSED(a.chunk(chunk_bytes{0}), "0 bytes");
}

TEST(Chunk, KeysRunInRowMajorOrder) {
  const auto chunks = zeros({2, 20, 10}).chunk({10, 5});
  EXPECT_EQ(chunks.grid(), (dims{2, 2}));
  ASSERT_EQ(chunks.count(), 8);
  for (index_t i = 0; i < 8; ++i) EXPECT_EQ(chunks.key(i), (dims{i / 4, i / 2 % 2, i % 2}));
  EXPECT_REFUSED(chunks.key(8), "chunk 8");
}

TEST(Chunk, HalosEndAtTheEdges) {
  const auto line = array<index_t>::from(numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {1, 10});
  const auto chunks = line.chunk({4}, {.halo = {1}});
  EXPECT_EQ(chunks.at(0).to_vector(), (numbers{0, 1, 2, 3, 4}));
  EXPECT_EQ(chunks.at(1).to_vector(), (numbers{3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(chunks.at(2).to_vector(), (numbers{7, 8, 9}));
  EXPECT_EQ(line.chunk({4}, {.halo = {3}}).unchunk().to_vector(), line.to_vector());
  EXPECT_EQ(shapes_of(zeros({1, 5, 6}).chunk({2, 2}, {.halo = {1}})),
            (std::vector<dims>{{3, 3}, {3, 4}, {3, 3}, {4, 3}, {4, 4}, {4, 3}, {2, 3}, {2, 4}, {2, 3}}));
}

TEST(Chunk, AxesMoveBetweenKeysAndValues) {
  const auto chunks = zeros({4, 7, 9, 6}, 2).chunk({4, 2}, {.halo = {1, 2}});
  const auto state = [](const chunked<double>& c) { return layout(c) + " in " + to_string(c.plan()); };
  EXPECT_EQ(state(chunks.keys_to_values({0})), "(7 | 4, 9, 6) in (4, 4, 2)");
  EXPECT_EQ(state(chunks.keys_to_values({1}, {3})), "(4 | 7, 9, 6) in (3, 4, 2)");
  EXPECT_EQ(state(chunks.keys_to_values({1, 0})), "( | 4, 7, 9, 6) in (4, 7, 4, 2)");
  EXPECT_EQ(state(chunks.keys_to_values({1, 0}, {5, 2})), "( | 4, 7, 9, 6) in (2, 5, 4, 2)");
  EXPECT_EQ(state(chunks.values_to_keys({0})), "(4, 7, 9 | 6) in (2)");
  EXPECT_EQ(state(chunks.values_to_keys({1})), "(4, 7, 6 | 9) in (4)");
  EXPECT_EQ(state(chunks.values_to_keys({0, 1})), "(4, 7, 9, 6 | ) in (1)");
  EXPECT_EQ(state(chunks.values_to_keys({0, 1}).keys_to_values({3})), "(4, 7, 9 | 6) in (6)");
  EXPECT_EQ(chunks.keys_to_values({0}).halo(), (dims{0, 1, 2}));
  EXPECT_EQ(chunks.values_to_keys({0}).halo(), dims{2});
  EXPECT_REFUSED(chunks.keys_to_values({2}), "axis 2");
  EXPECT_REFUSED(chunks.keys_to_values({0}, {5}), "(5)", "from 1 to 4");
}

TEST(Chunk, ARealAxisOfOneSurvivesUnchunk) {
  EXPECT_EQ(layout(zeros({3, 1}).chunk().unchunk()), "(3 | 1)");
  EXPECT_EQ(layout(zeros({3}).chunk().unchunk()), "(3 | )");
}

TEST(Stack, BatchesStayWithinPartitions) {
  EXPECT_EQ(shapes_of(zeros({10, 4}).stack(2, 2)),
            (std::vector<dims>{{2, 4}, {2, 4}, {1, 4}, {2, 4}, {2, 4}, {1, 4}}));
  EXPECT_EQ(shapes_of(zeros({2, 3, 4}, 2).stack()), (std::vector<dims>{{6, 4}}));
  EXPECT_EQ(layout(zeros({2, 3, 4}, 2).stack(4).unstack()), "(2, 3 | 4)");
  EXPECT_REFUSED(zeros({2}).stack(-1), "-1");
}

}  // namespace
}  // namespace tessera::testing
