// The bits that release 0.1.0 gives. A change that moves one of them must say so in CHANGELOG.md.
#include "host/runtime/checksum.hpp"
#include "tests/kmeans/problems.hpp"

namespace tessera::testing {
namespace {

struct pinned {
  std::uint64_t centers;
  std::uint64_t labels;
  double inertia;
};

constexpr pinned at_scale_1[] = {
    {0xe9fdd053a1ff863f, 0x228bb2a8b79649f1, 0x1.262c558e730aep+11},
    {0x668f241ff58ac1b9, 0x7461a2d64e12852d, 0x1.376717b4901e5p+8},
    {0x5c2e5f2040d7d17f, 0x880653fe490dc468, 0x1.11b92a1ef86fbp+8},
    {0xde290a24e71e98a8, 0xf25af025feb4f963, 0x1.393e8815cfcp+14},
    {0xd040561d7e04f009, 0x91ccba18d4961f1f, 0x1.9788d849635bp+13},
    {0x693a5bce58f83317, 0x7af637d70edb4a4d, 0x1.2543f9a6f2859p+9},
    {0x941acf92924deba6, 0x81b983bc0e0bd319, 0x1.37a4d45d9c268p+9},
    {0x6fd3acd8e3d68a1b, 0x4124409f12ddd240, 0x1.0596be4e5aac5p+15},
    {0xbffef5db5afac923, 0x070daa80c95a1024, 0x1.6af95da956d4ep+11},
    {0x18eefecc65c2f6ac, 0x4bb86817965d77ce, 0x1.5db50f4c14292p+9},
    {0x8085c61b3d36256b, 0x67682a713f34a3d9, 0x1.21fc1d6f55164p+12},
    {0x5d604d7d78618607, 0xa8bd8d683d92970a, 0x1.0a0332175156bp+11},
    {0x4b699de34a5e5de6, 0x70868d37c73d68c2, 0x1.5ad3d45e17941p+12},
    {0xdfa4b5871d485dad, 0xb2f36a0490c38933, 0x1.3fcf85de763bdp+10},
    {0x07953376a226f88d, 0x6d823684544ec8f9, 0x1.e9ddc8d154e4ap+10},
};

constexpr pinned at_scale_12[] = {
    {0x550ae4a5412ffb69, 0x138fd06bb788fc21, 0x1.b9bd2e234812ep+14},
    {0x2eab02e65aa489b0, 0x510ef982a070f2f6, 0x1.767ae54aeefb7p+12},
    {0x84a83557c3a62d84, 0x32581021eb3b2c57, 0x1.af2ca446cd7bep+11},
    {0x54bc7b33acb95745, 0x2ba05cafcb3ed4e8, 0x1.08d7121bd93p+18},
    {0x1eaa666e7291ef40, 0x276b94f37c960c1b, 0x1.3ca85756409p+17},
    {0xe38b15c7a21611bb, 0x94b46e08f493ed73, 0x1.cc85e666b362ep+12},
    {0xa07fbb88109637ac, 0x7ca2c3e18ea0fb63, 0x1.e6a40df520b68p+12},
    {0x524397077140dffb, 0x2d06c4d82c205578, 0x1.7dabcc28a9163p+18},
    {0x9ea39b3bec85eead, 0xd1760a5bb817bd0d, 0x1.17e3ba72dc8b1p+15},
    {0x091f80398c2b19fb, 0x3b6e53100b24b2c6, 0x1.0839ae000a8f9p+13},
    {0x3b71540dc449800d, 0xf44ba4a3cc77a9da, 0x1.c3cd7376a00abp+15},
    {0x6a60eb89d6aa13ac, 0xbe6b0ab34c34de51, 0x1.b1b5c7563ecc3p+14},
    {0x0dc0a8b7944d09ba, 0xa1b8cb32ae7974d2, 0x1.07251e0c640a6p+16},
    {0xe6458af39127ee00, 0x89b8f907090050a2, 0x1.eb656740a5038p+13},
    {0x3bf43381665f6588, 0xbfc439700415c7d8, 0x1.7944431e753bcp+14},
};

void expect_pinned(const std::vector<problem>& all, std::span<const pinned> expected, const execution& how) {
  ASSERT_EQ(all.size(), expected.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    SCOPED_TRACE(::testing::Message() << "problem " << i);
    const kmeans_model model = all[i].solve(how);
    const matrix& centers = model.centers;
    EXPECT_EQ(checksum(centers.data(), centers.rows() * centers.columns() * size_of(centers.type())),
              expected[i].centers);
    EXPECT_EQ(checksum(model.labels.data(), model.labels.size() * sizeof(label_t)), expected[i].labels);
    EXPECT_EQ(model.inertia, expected[i].inertia);
  }
}

class SameBitsAsReleased : public on_each_device {};
TESSERA_ON_EACH_DEVICE(SameBitsAsReleased);

TEST_P(SameBitsAsReleased, InOneBatch) {
  expect_pinned(problems(1), at_scale_1, how());
  if (!on_gpu() || !gpus_are_simulated()) expect_pinned(problems(12), at_scale_12, how());
}

}  // namespace
}  // namespace tessera::testing
