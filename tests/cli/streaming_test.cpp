// Data beyond the memory budget, and runs that are cut short.
#include <csignal>
#include <random>

#include "host/io/output_file.hpp"
#include "host/runtime/format.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* whole_run =
    "tessera kmeans x.npy -k 32 --tol 0 --max-iter 6 --restarts 2 --device cpu --threads 1 --memory 400K "
    "--checkpoint-interval 0";
constexpr const char* endless_run =
    "tessera kmeans x.npy -k 8 --restarts 1000000 --device cpu --threads 1 --memory 200K -o out";

class Streaming : public with_program {
 protected:
  /// Whole numbers below 256, so that every format holds them.
  void save_rows(const std::string& name, index_t count, index_t columns) const {
    std::vector<float> values(count * columns);
    std::mt19937 random(1);
    for (float& value : values) value = static_cast<float>(random() % 256);
    write_table(path(name), {values.data(), count, columns});
  }

  void expect_same_model(const std::string& folder) const {
    EXPECT_EQ(content(folder + "/centers.npy"), content("whole/centers.npy"));
    EXPECT_TRUE(content(folder + "/labels.npy") == content("whole/labels.npy"));
    const auto outcome = [&](const std::string& name) {
      const std::string summary = content(name + "/summary.json");
      return summary.substr(0, summary.find("\"device\""));
    };
    EXPECT_EQ(outcome(folder), outcome("whole"));
  }

  /// Starts `command`, waits until `condition` holds or it has ended, does `action`, and awaits its end.
  outcome disturb(const std::string& command, const std::string& condition, const std::string& action) const {
    return shell(formatted(
        "rm -f log; env --default-signal=INT {} >log 2>&1 & exec 2>/dev/null; until {} || ! kill -0 $!; "
        "do sleep 0.001; done; {}; wait $!; status=$?; cat log; rm log; exit $status",
        command, condition, action));
  }

  /// The options are compared only once the checksum and the data have been.
  void expect_whole_checkpoint() const {
    refused(formatted("{} --resume --seed 9", endless_run), "belongs to a run with other options");
  }
};

TEST_F(Streaming, EachKindOfInputGivesTheSameBitsInATenthOfItsSize) {
  save_rows("x.npy", 40000, 16);
  run("for f in csv csv.gz fvecs idx npy.gz; do tessera convert x.npy x.$f --memory 250K; done; mkdir parts "
      "spill; "
      "split -l 7000 x.csv parts/part-; touch parts/_SUCCESS; seq 40000 >w.csv");
  const std::string options =
      " -k 7 --init parallel --max-iter 4 --weights w.csv --dtype float32 --device cpu";
  run("tessera kmeans x.npy -o whole" + options);
  for (const std::string input :
       {"x.npy", "x.csv", "x.csv.gz", "x.fvecs", "x.idx", "x.npy.gz", "parts", "/dev/stdin"}) {
    SCOPED_TRACE(input);
    run(formatted("cat x.csv | tessera kmeans {} -o out --memory 250K --scratch spill {}", input, options));
    expect_same_model("out");
  }
  run("tessera predict out parts -o labels.npy --memory 250K --scratch spill --device cpu");
  EXPECT_TRUE(content("labels.npy") == content("whole/labels.npy"));
  EXPECT_THAT(run("tessera info parts --memory 250K"), HasSubstr("40000 x 16"));
  EXPECT_TRUE(is_empty(path("spill")));
}

TEST_F(Streaming, ALimitOnTheProcessIsKeptInEitherOrderOfElements) {
  if (!full_size) GTEST_SKIP() << "the sanitizers need more address space than any such limit";
  // 100 MB leave a budget of under 30, and the file has 300.
  save_rows("block.fbin", 4608, 64);
  for (const std::string fortran : {"False", "True"}) {
    save("x.npy", formatted("\x93NUMPY\1{0}\x76{0}{1:117}\n", '\0',
                            "{'descr': '<f4', 'fortran_order': " + fortran + ", 'shape': (1179392, 64)}"));
    run("tail -c +265 block.fbin >block; yes block | head -n 256 | xargs cat >>x.npy");
    const std::string command =
        "tessera kmeans x.npy -k 5 --init random --max-iter 1 --device cpu --threads 2";
    run(command + " -o whole");
    run("ulimit -d 100000; " + command + " -o out");
    expect_same_model("out");
    run("ulimit -d 100000; " + command + " -o capped --memory 8M");
    expect_same_model("capped");
  }
}

TEST_F(Streaming, AGpuWithLittleMemoryGivesTheSameBits) {
  TESSERA_NEEDS_GPU();
  save_rows("x.npy", 21000, 32);
  const std::string command = "tessera kmeans x.npy -k 3 --init random --no-refine --max-iter 1";
  run(command + " -o whole --device cpu");
  // The budget is a tenth of the file, and a simulated GPU has little more.
  run("CUDASIM_MEMORY_MB=1 " + command + " -o out --device cuda --memory 256K");
  expect_same_model("out");
}

TEST_F(Streaming, SeedingStaysWithinTheBudgetOrNamesWhatItNeeds) {
  save_rows("x.npy", 20000, 64);
  for (const std::string init : {"greedy", "parallel", "random"}) {
    const std::string command = "tessera kmeans x.npy -k 500 --max-iter 0 --device cpu --init " + init;
    run(command + " -o whole");
    run(command + " -o out --memory 8M");  // rows x k would take 40 MB
    expect_same_model("out");
  }
  refused("tessera kmeans x.npy -k 500 --device cpu -o new --memory 1K", "needs at least");
}

TEST_F(Streaming, AValueThatIsNotFiniteIsFoundInTheLastBatch) {
  run("echo 1,2,3 >c.csv");
  for (const std::string value : {"nan", "inf", "-inf"}) {
    run("(yes 1,2,3 | head -n 9999; echo 1,2," + value + ") >x.csv; tessera convert x.csv x.npy");
    for (const std::string input : {"x.csv", "x.npy"})
      for (const std::string command : {"kmeans -k 2 -o out ", "predict c.csv -o y.npy "})
        refused(formatted("tessera {}{} --memory 64K --device cpu", command, input),
                input + ": row 9999, column 2");
  }
}

TEST_F(Streaming, DroppedRowsKeepTheirPlaceAcrossBatches) {
  run("seq 30000 | awk '{print $1 % 3 ? $1 % 2 * 10 : \"NA\"}' >x.csv; printf '0\\n10\\n' >c.csv");
  run("tessera kmeans x.csv --init c.csv --drop-missing --memory 32K --device cpu -o out");
  const std::vector<double> labels = numbers("out/labels.npy");
  ASSERT_EQ(labels.size(), 30000U);
  for (int line = 1; line <= 30000; ++line) ASSERT_EQ(labels[line - 1], line % 3 == 0 ? -1 : line % 2);
}

TEST_F(Streaming, KilledAtAnyMomentAndResumedARunEndsTheSame) {
  save_rows("x.npy", 12000, 16);
  run(formatted("{} -o whole", whole_run));
  const std::string command = formatted("{} -o out --resume", whole_run);
  std::mt19937 random(1);
  int resumed = 0;
  for (int moment = 0; moment < 24; ++moment) {
    SCOPED_TRACE(moment);
    remove_all(path("out"));
    disturb(command, moment % 5 == 0 ? "true" : "[ -e out/checkpoint ]",
            formatted("sleep 0.{:03}; kill -{} $!", random() % 25, moment < 20 ? "KILL" : "TERM"));
    resumed += exists(path("out/checkpoint")) ? 1 : 0;
    run(command);
    expect_same_model("out");
    EXPECT_EQ(run("ls -A out"), "centers.npy\nlabels.npy\nsummary.json\n");
  }
  EXPECT_GT(resumed, 0);
}

TEST_F(Streaming, ASignalLeavesACheckpointAndOneLine) {
  save_rows("x.npy", 12000, 16);
  for (const auto& [name, number] : {std::pair{"INT", SIGINT}, {"TERM", SIGTERM}}) {
    remove_all(path("out"));
    const outcome result = disturb(formatted("{} --checkpoint-interval 9999 --resume", endless_run),
                                   "[ -s log ]", formatted("kill -{0} $!; kill -{0} $!", name));
    EXPECT_EQ(result.status, 128 + number);
    EXPECT_EQ(result.output, formatted("tessera: out/checkpoint does not exist, so the run begins anew\n"
                                       "tessera: stopped by SIG{}; --resume goes on from out/checkpoint\n",
                                       name));
    expect_whole_checkpoint();
  }
}

TEST_F(Streaming, AForgottenResumeDestroysNoCheckpoint) {
  save_rows("x.npy", 12000, 16);
  disturb(endless_run + std::string(" --checkpoint-interval 0"), "[ -e out/checkpoint ]", "kill $!");
  const std::string saved = content("out/checkpoint");
  const std::string other = "tessera kmeans x.npy -k 2 --device cpu -o out --checkpoint-interval ";
  refused(other + "0 --metric cosine --columns 0", "is zero");
  EXPECT_THAT(run(other + "9999"), HasSubstr("without --resume"));
  EXPECT_EQ(run("ls -A out"), "centers.npy\ncheckpoint\nlabels.npy\nsummary.json\n");
  EXPECT_EQ(content("out/checkpoint"), saved);
  run(other + "0");
  EXPECT_EQ(content("out/checkpoint.earlier-1"), saved);
  EXPECT_FALSE(exists(path("out/checkpoint")));
}

TEST_F(Streaming, ASecondRunIntoOneFolderIsRefused) {
  save_rows("x.npy", 12000, 16);
  const std::string second = "tessera kmeans x.npy -k 3 --device cpu -o out";
  disturb(endless_run + std::string(" --checkpoint-interval 0"), "[ -e out/checkpoint ]",
          second + " 2>second; echo $? >>second; kill $!");
  EXPECT_EQ(content("second"),
            "tessera: out: another run is writing here; wait, or choose another output\n1\n");
  EXPECT_EQ(run("ls -A out"), "checkpoint\n");
  run(second);
}

TEST_F(Streaming, AnInputThatIsRewrittenDuringItsOnlyPassIsRefused) {
  save_rows("x.npy", 400000, 4);
  run("tessera convert x.npy x.fvecs; tessera kmeans x.npy -k 2 --device cpu -o m");
  for (const char* input : {"x.npy", "x.fvecs"})
    for (const std::string& line : {formatted("convert {} /dev/stdout", input),
                                    formatted("predict m {} --device cpu -o /dev/stdout", input)}) {
      // The full pipe holds the command back until the last byte of its input has been written again.
      EXPECT_THAT(run(formatted("tessera {0} --memory 2M | {{ head -c 1; tail -c 1 {1} | dd of={1} bs=1 "
                                "seek=$(($(wc -c <{1}) - 1)) conv=notrunc status=none; cat; }} >/dev/null",
                                line, input)),
                  HasSubstr(formatted("{}: the file has changed since it was opened", input)))
          << line;
    }
}

TEST_F(Streaming, OnlyAbandonedTemporaryFilesAreRemoved) {
  io::output_file in_use(path("other.npy"));
  save(".tessera-0000abcd.partial", "left by a killed run");
  run("seq 9 >x.csv; tessera convert x.csv y.npy");
  in_use.commit();
  EXPECT_THAT(listing(), ElementsAre("other.npy", "x.csv", "y.npy"));
}

TEST_F(Streaming, AFullDiskLeavesTheLastCheckpoint) {
  save_rows("x.npy", 12000, 16);
  run(formatted("{} -o whole; tessera convert x.npy x.csv", whole_run));
  const std::string command = formatted("{} -o out --resume", whole_run);
  const outcome no_room_for_labels = shell("ulimit -f 40; " + command);
  EXPECT_EQ(no_room_for_labels.status, 1);
  EXPECT_THAT(no_room_for_labels.output, HasSubstr("labels.npy: cannot write: File too large"));
  const std::string saved = content("out/checkpoint");
  refused("ulimit -f 1; " + command, "cannot write: File too large");
  refused("ulimit -f 40; tessera kmeans x.csv -k 2 -o out --memory 100K --scratch .",
          ".: cannot write a scratch file");
  EXPECT_EQ(content("out/checkpoint"), saved);
  run(command);
  expect_same_model("out");
}

TEST_F(Streaming, AnInputThatChangesOrShrinksLeavesTheLastCheckpoint) {
  for (const char* damage :
       {"printf abc | dd of=x.npy bs=1 seek=700000 conv=notrunc", "truncate -s 700000 x.npy"}) {
    remove_all(path("out"));
    save_rows("x.npy", 12000, 16);
    const outcome result =
        disturb(endless_run + std::string(" --checkpoint-interval 0"), "[ -e out/checkpoint ]", damage);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.output, ::testing::ContainsRegex("x.npy: the file has (changed|shrunk)"));
    refused(formatted("{} --resume", endless_run),
            damage[0] == 'p' ? "belongs to other data" : "but the file has 700000");
    save_rows("x.npy", 12000, 16);
    expect_whole_checkpoint();
  }
  run("truncate -s 100 out/checkpoint");
  refused(formatted("{} --resume", endless_run), "out/checkpoint: the checkpoint is cut short or corrupt");
}

TEST_F(Streaming, DamageFarIntoAFileIsRefused) {
  save_rows("x.fvecs", 12000, 16);
  run("tessera convert x.fvecs x.csv.gz; truncate -s -100 x.csv.gz; "
      "printf z | dd of=x.fvecs bs=1 seek=748000 conv=notrunc");
  refused("tessera kmeans x.fvecs -k 2 -o out --memory 64K --device cpu", "x.fvecs: row 11000 (byte 748000)");
  refused("tessera kmeans x.csv.gz -k 2 -o out --memory 64K", "the gzip data is damaged");
  refused("tessera convert x.fvecs y.npy", "x.fvecs: row 11000");
}

}  // namespace
}  // namespace tessera::testing
