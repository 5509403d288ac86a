// SIGKILL at each step of replacing a folder of results.
#include <csignal>
#include <map>

#include "tests/cli/faults.hpp"

namespace tessera::testing {
namespace {

class Killed : public with_faults {
 protected:
  using folder_contents = std::map<std::string, std::string>;

  void SetUp() override {
    with_faults::SetUp();
    save("x.csv", "0,5\n1,5\n9,0\n20,1\n");
  }

  /// What a reader finds there, less what is hidden and the summary's times.
  folder_contents visible(const std::string& folder) const {
    folder_contents found;
    for (const auto& entry : std::filesystem::directory_iterator(path(folder))) {
      const std::string name = entry.path().filename();
      if (name.starts_with('.') || !entry.exists()) continue;
      if (entry.is_directory()) {
        for (const auto& [inner, bytes] : visible(entry.path()))
          found[formatted("{}/{}", name, inner)] = bytes;
      } else {
        const std::string bytes = content(entry.path());
        found[name] = bytes.substr(0, bytes.find("\"seconds\""));
      }
    }
    return found;
  }

  /// Kills `command`, which writes to a copy of "old" named "out", before each call that changes a folder.
  /// Then `check` has its look, and a further run must leave just what "new" holds.
  void kill_at_each_step(const std::string& command, const std::vector<std::string>& faults,
                         const std::function<void()>& check) const {
    int kills = 0;
    for (const char* call : {"rename", "renameat2", "symlink", "link", "unlink", "unlinkat", "rmdir"}) {
      if (std::ranges::any_of(faults, [&](auto& fault) { return fault.starts_with(formatted("{}:", call)); }))
        continue;
      for (int nth = 1;; ++nth, ++kills) {
        SCOPED_TRACE(formatted("{} {}", call, nth));
        std::vector<std::string> all = faults;
        all.push_back(formatted("?{}:signal=KILL:when={}", call, nth));
        const outcome result = shell("rm -rf out; cp -r old out; " + injecting(all) + command);
        if (result.status == 0) break;
        ASSERT_EQ(result.status, 128 + SIGKILL) << result.output;
        check();
        run(command);
        EXPECT_EQ(visible("out"), visible("new"));
        EXPECT_EQ(run("ls -AF out"), run("ls -AF new"));
      }
    }
    EXPECT_GT(kills, 8);
  }

  void make_models() const {
    run("tessera kmeans x.csv --device cpu -k 2 --standardize -o old; echo mine >old/notes");
    run("tessera kmeans x.csv --device cpu -k 3 -o new; echo mine >new/notes");
  }
};

TEST_F(Killed, AModelIsAllOldOrAllNew) {
  make_models();
  kill_at_each_step("tessera kmeans x.csv --device cpu -k 3 -o out", {}, [&] {
    EXPECT_THAT(visible("out"), ::testing::AnyOf(visible("old"), visible("new")));
    run("tessera predict out x.csv --device cpu -o y.npy && cmp y.npy out/labels.npy");
  });
}

TEST_F(Killed, WithoutLinksAModelMayLackFilesButIsNeverMixed) {
  make_models();
  kill_at_each_step("tessera kmeans x.csv --device cpu -k 3 -o out", {"symlink:error=EPERM"}, [&] {
    EXPECT_TRUE(std::ranges::includes(visible("old"), visible("out")) ||
                std::ranges::includes(visible("new"), visible("out")));
  });
}

TEST_F(Killed, MahoutsEarlierRunStaysWholeOrGoesWhole) {
  const std::string job = "tessera mahout kmeans --device cpu -i x.seq -x 1 -rs 1 -ow -c seeds ";
  run("tessera convert x.csv x.seq");
  run(job + "-k 2 -cl -o old; echo mine >old/notes");
  run(job + "-k 1 -o new; echo mine >new/notes");
  kill_at_each_step(job + "-k 1 -o out", {}, [&] {
    const folder_contents left = visible("out");
    EXPECT_TRUE(left == visible("old") ||
                (left.contains("clusters-0/part-00000") && std::ranges::includes(visible("new"), left)));
  });
}

}  // namespace
}  // namespace tessera::testing
