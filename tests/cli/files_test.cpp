// convert, info, and what every command promises about arguments and outputs.
#include <spawn.h>
#include <unistd.h>

#include <csignal>

#include "tests/cli/program.hpp"

namespace tessera::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Command : public with_program {};

TEST_F(Command, HelpVersionAndInfoDescribeTheProgram) {
  EXPECT_THAT(run("tessera --help"), AllOf(HasSubstr("kmeans"), HasSubstr("convert")));
  EXPECT_THAT(run("tessera kmeans --help"), HasSubstr("--max-iter"));
  EXPECT_THAT(run("tessera --version"), StartsWith("tessera 0."));
  EXPECT_THAT(run("tessera info"), HasSubstr("threads"));
}

TEST_F(Command, WrongArgumentsAreRefusedByName) {
  save("x.csv", "1\n2\n");
  create_directory(path("empty"));
  refused("tessera", "a command is required");
  refused("tessera cluster", "cluster");
  refused("tessera kmeans x.csv -o out", "-k is required");
  refused("tessera kmeans x.csv -k 1", "--output is required");
  refused("tessera kmeans x.csv -k 1 -o ''", "the value is empty");
  for (const std::string option :
       {"--seed -1", "--tol nan", "--max-iter 1.5", "--restarts 0", "--metric hamming", "--memory 2X",
        "--memory 0", "--scratch absent", "--init best", "--dtype float8", "--device tpu", "--threads 99999",
        "--decimal x"})
    refused("tessera kmeans x.csv -k 1 -o out " + option, option.substr(0, option.find(' ')) + ": ");
  refused("tessera kmeans x.csv -k 1 -o out --device cuda:99", "cuda:99");
  refused("tessera info absent.csv", "absent.csv: No such file");
  refused("tessera info empty", "holds no file");
}

TEST_F(Command, InfoSaysHowATextIsUnderstood) {
  save("x.csv", "who;a;b\nAnn;1,5;2\nBob;;4\n");
  EXPECT_THAT(run("tessera info x.csv"),
              AllOf(HasSubstr("delimiter: ;"), HasSubstr("decimal:   ,"), HasSubstr("2 (1-2)"),
                    HasSubstr("'who'"), HasSubstr("1 of 2 rows")));
}

TEST_F(Command, ConvertKeepsNamesAndIds) {
  save("x.csv", "id;who;a\n7;Ann;1,5\n9;Bob;3\n");
  EXPECT_THAT(run("tessera convert x.csv y.tsv"), HasSubstr("x.csv: left out as text: column 1 ('who')"));
  EXPECT_EQ(content("y.tsv"), "id\ta\n7\t1.5\n9\t3\n");
}

TEST_F(Command, ConvertReadsAndWritesPipes) {
  EXPECT_EQ(run("printf '1 2\\n3 4\\n' | tessera convert /dev/stdin x.npy.gz && tessera convert /dev/stdin "
                "/dev/stdout <x.npy.gz"),
            "1,2\n3,4\n");
  EXPECT_EQ(run("gzip -dc x.npy.gz | tessera convert /dev/stdin /dev/stdout"), "1,2\n3,4\n");
}

TEST_F(Command, ConvertNamesAMisfitByItsPlaceInTheInput) {
  save("x.csv", "who,a\nAnn,\nBob,1\nCy,300\n");
  refused("tessera convert x.csv y.bvecs --drop-missing",
          "x.csv: row 2, column 1 ('a'): uint8 cannot hold 300");
  refused("tessera convert x.csv y.fvecs --dtype float64", "cannot store float64");
}

TEST_F(Command, LargeIntegersAreRoundedOnlyOnRequest) {
  save("x.csv", "id,a\n20000001,0.1\n");
  refused("tessera convert x.csv y.fvecs",
          "row 0, column 0 ('id'): float32 cannot hold all digits of 20000001");
  EXPECT_THAT(run("tessera convert x.csv y.fvecs --dtype float32"), HasSubstr("integers are rounded"));
  const std::vector<std::int64_t> times = {1700000000000000000, 1700000000000000001};
  write_table(path("t.npy"), {times.data(), 2, 1});
  run("tessera convert t.npy t.csv");
  EXPECT_EQ(content("t.csv"), "1700000000000000000\n1700000000000000001\n");
  for (const std::string command : {"convert t.csv u.csv", "convert t.npy t.seq", "kmeans t.npy -k 2 -o out"})
    refused("tessera " + command, "float64 cannot hold all digits of");
}

TEST_F(Command, AnInputIsNeverOverwritten) {
  save("x.csv", "1\n2\n");
  run("ln -s x.csv link.csv && tessera kmeans x.csv -k 1 -o out");
  refused("tessera convert x.csv ./link.csv", "also an input");
  refused("tessera kmeans out/labels.npy -k 1 -o out", "also an input");
  refused("tessera predict out x.csv -o out/centers.npy", "also an input");
  refused("tessera predict out x.csv -o y.npy --distances ./y.npy", "two outputs");
}

TEST_F(Command, AnUnwritableOutputIsFoundBeforeTheInputIsRead) {
  save("file", "");
  refused("tessera kmeans absent.csv -k 1 -o file/out",
          "file/out: cannot create the folder: Not a directory");
  refused("tessera kmeans absent.csv -k 1 -o file", "file: cannot create the folder");
  refused("tessera convert absent.csv nowhere/y.npy", "nowhere/y.npy: cannot write");
  refused("tessera predict absent absent.csv -o labels.xlsx", "tells no format");
}

TEST_F(Command, AFailedWriteLeavesTheEarlierResultAndOtherFiles) {
  run("seq 5000 >x.csv && tessera kmeans x.csv -k 2 -o out && echo mine >out/notes.txt");
  const std::string centers = content("out/centers.npy");
  // The limit admits the centers, but not the labels.
  refused("ulimit -f 8; tessera kmeans x.csv -k 3 -o out --device cpu", "labels.npy: cannot write");
  refused("ulimit -f 8; tessera kmeans x.csv -k 3 -o new/out --device cpu", "labels.npy: cannot write");
  EXPECT_EQ(content("out/centers.npy"), centers);
  run("tessera kmeans x.csv -k 3 -o out");
  EXPECT_EQ(content("out/notes.txt"), "mine\n");
}

TEST_F(Command, AnInterruptRemovesWhatIsHalfWritten) {
  run("seq 500000 >x.csv && echo 0 >c.csv && mkfifo pipe.csv");
  std::vector<std::string> words = {
      TESSERA_BINARY,     "predict",     path("c.csv"),    path("x.csv"), "-o",
      path("labels.npy"), "--distances", path("pipe.csv"), "--device",    "cpu"};
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  std::signal(SIGINT, SIG_DFL);  // a test run in the background would hand down "ignore"
  pid_t child = 0;
  ASSERT_EQ(posix_spawn(&child, TESSERA_BINARY, nullptr, nullptr, argv.data(), environ), 0);

  // The pipe opens once the labels are staged, and the program stalls when it is full.
  const std::ifstream pipe(path("pipe.csv"));
  EXPECT_THAT(listing(), ElementsAre(HasSubstr(".partial"), "c.csv", "pipe.csv", "x.csv"));
  kill(child, SIGINT);
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
  EXPECT_THAT(listing(), ElementsAre("c.csv", "pipe.csv", "x.csv"));
}

}  // namespace
}  // namespace tessera::testing
