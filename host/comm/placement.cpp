// Chooses the device, threads and memory of each process in a job.
#include <sched.h>

#include <algorithm>

#include "host/comm/agreement.hpp"
#include "host/comm/group_member.hpp"
#include "host/comm/nccl.hpp"
#include "host/comm/process.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/free_memory.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {
namespace {

/// The ranks that have the same `resource` as this one.
struct sharers {
  sharers(communicator& ranks, std::uint64_t resource) {
    const std::vector<std::uint64_t> all = ranks.gather(std::vector{resource});
    count = static_cast<int>(std::ranges::count(all, resource));
    before = static_cast<int>(std::count(all.begin(), all.begin() + ranks.rank(), resource));
  }

  int count;
  int before;
};

std::uint64_t allowed_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return checksum(&cores, sizeof cores);
}

// A scheduler may show each rank all GPUs of its node, or just its own, so only their addresses tell.
device choose_device(communicator& ranks, device wanted, const sharers& node) {
  const bool optional = wanted.type == device::kind::automatic;
  require_same_on_all_ranks(ranks, {{"the kind of device", optional           ? "auto"
                                                           : wanted.is_cuda() ? "cuda"
                                                                              : "cpu"}});
  if (wanted == device::cpu()) return wanted;

  device own = device::cpu();
  if (!optional || gpu::count() > 0) {
    const std::vector<device> gpus = devices_in(optional ? device::all_gpus() : wanted);
    own = gpus[node.before % gpus.size()];
    if (optional && !gpu::runs_this_build(own.ordinal)) own = device::cpu();
    gpu::require_runnable(own);
  }
  const std::string address = own.is_cuda() ? gpu::bus_id(own.ordinal) : "";
  const sharers gpu(ranks, machine_id() + checksum(address.data(), address.size()));
  if (!optional && gpu.before > 0)
    throw device_error(formatted("{}: {} ranks would share {}; start one rank for each GPU, or use the CPU",
                                 to_string(wanted), gpu.count, to_string(own)));
  const std::vector<int> lacking = ranks.gather(std::vector<int>(own.is_cuda() && gpu.count == 1 ? 0 : 1));
  return lacking.empty() ? own : device::cpu();
}

}  // namespace

void make_current(const execution& how) { gpu::settle_on(resolve(how, nullptr).device); }

void rank_group::place(const execution& how) const {
  group_member& member = *member_;
  const tessera::traffic before = member.counted;
  member.how = how;
  member.together([&] {
    execution& own = member.how;
    const sharers node(member, machine_id());
    const sharers cores(member, machine_id() + allowed_cores());
    own.device = choose_device(member, how.device, node);
    own.threads = resolve_threads(how.threads);
    if (how.threads == 0 && std::getenv("OMP_NUM_THREADS") == nullptr)
      own.threads = std::max(own.threads / cores.count, 1);
    if (how.memory == 0 && !own.device.is_cuda() && node.count > 1)
      own.memory = std::max<index_t>(memory_budget(own.device, 0) / node.count, 1);
    if (own.device.is_cuda() && member.size() > 1) require_nccl();
  });
  member.counted = before;
}

}  // namespace tessera
