#include "host/runtime/free_memory.hpp"

#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

class FreeMemory : public with_scratch {
 protected:
  void put(const std::string& name, std::string_view text) const {
    create_directories(path(name).parent_path());
    save(name, text);
  }
  index_t free_bytes() const { return free_host_bytes(path("")); }
};

TEST_F(FreeMemory, IsTheLeastThatTheMachineAndEachCgroupAboveAllow) {
  put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(free_bytes(), 8000 * 1024);

  put("proc/self/cgroup", "4:memory:/old\n3:cpu,cpuacct:/\n0::/slurm/job\n");
  put("sys/fs/cgroup/slurm/job/memory.max", "max\n");
  put("sys/fs/cgroup/slurm/memory.max", "5000000\n");
  put("sys/fs/cgroup/slurm/memory.stat", "anon 1000000\nfile 3900000\n");
  EXPECT_EQ(free_bytes(), 4'000'000);

  put("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "3000000\n");
  put("sys/fs/cgroup/memory/old/memory.stat", "rss 1\ntotal_rss 500000\n");
  EXPECT_EQ(free_bytes(), 2'500'000);
}

}  // namespace
}  // namespace tessera::testing
