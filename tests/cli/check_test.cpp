// `tessera check`, and GPUs that the build cannot run.
#include "tests/cli/program.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

using ::testing::HasSubstr;

class Check : public with_program {};

TEST_F(Check, PassesOnTheCpu) {
  const std::string output = run("tessera check --device cpu");
  EXPECT_THAT(output, HasSubstr("  ok      medians\n"));
  EXPECT_THAT(output, ::testing::EndsWith("all 13 checks gave the bits of one CPU thread\n"));
  refused("tessera check --device cuda:63", "cuda:63");
}

#ifdef TESSERA_HAS_CUDA
TEST_F(Check, NamesTheKernelsOfEachGpu) {
  TESSERA_NEEDS_GPU();
  const std::string output = run("tessera check");
  for (const gpu_info& gpu : list_gpus())
    EXPECT_THAT(output, HasSubstr(formatted("cuda:{} ({}", gpu.ordinal, gpu.name)));
  EXPECT_THAT(output, HasSubstr("k = 20: "));
  EXPECT_EQ(output.contains("288 columns, k = 130: wgmma\n"), list_gpus().front().compute_capability == 90);
  EXPECT_EQ(output.contains("ok      NCCL"), list_gpus().size() > 1);
}

TEST_F(Check, FailsWithTheCause) {
  TESSERA_NEEDS_GPU();
  const outcome result = shell("TESSERA_GPU_TUNING=fastest tessera check --device cuda:0");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.output, HasSubstr("FAILED  skipping: TESSERA_GPU_TUNING"));
  EXPECT_THAT(result.output, HasSubstr("ok      medians"));
}

class OldGpu : public with_program {
 protected:
  void SetUp() override {
    with_program::SetUp();
    TESSERA_NEEDS_GPU();
    if (!gpus_are_simulated()) GTEST_SKIP() << "only a simulator can stand in for a V100";
    save("x.csv", "0,5\n1,5\n9,0\n");
  }
};

TEST_F(OldGpu, IsPassedOverUnlessItIsNamed) {
  const std::string program = "CUDASIM_ARCH=70 tessera ";
  EXPECT_THAT(run(program + "kmeans x.csv -k 2 -o model"), HasSubstr("on cpu"));
  run(program + "predict model x.csv -o labels.npy");
  run(program + "filter median model/centers.npy smooth.npy --box 3");
  for (const std::string name : {"cuda", "cuda:1"})
    refused(formatted("{}kmeans x.csv -k 2 -o other --device {}", program, name),
            "is sm_70 with a driver for CUDA 13.");

  const outcome result = shell(program + "check");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.output, HasSubstr("but this build is for "));
  EXPECT_THAT(result.output, ::testing::Not(HasSubstr("NCCL")));
}
#endif

}  // namespace
}  // namespace tessera::testing
