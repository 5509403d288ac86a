#include <algorithm>
#include <future>
#include <thread>

#include "host/comm/agreement.hpp"
#include "host/comm/failure.hpp"
#include "host/comm/group_member.hpp"
#include "host/comm/nccl.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/free_memory.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {
namespace {

std::vector<device> one_for_each_rank(const std::vector<device>& devices) {
  std::vector<device> places;
  for (const device named : devices) places.append_range(devices_in(named));
  const auto usable = [&](device each) {
    return std::ranges::count(places, each) == (each.is_cuda() ? 1 : std::ssize(places)) &&
           each.type != device::kind::automatic;
  };
  if (places.empty() || !std::ranges::all_of(places, usable))
    throw input_error("the devices of a job must be different GPUs, or else all the CPU");
  if (places.size() > 1 && places.front().is_cuda()) require_nccl();
  return places;
}

/// No rank starts unless all have a thread.
void run_threads(int ranks, const std::function<void(int)>& run_rank) {
  std::promise<bool> all_started;
  const std::shared_future<bool> go = all_started.get_future();
  std::vector<std::jthread> threads;
  try {
    for (int rank = 1; rank < ranks; ++rank)
      threads.emplace_back([&run_rank, go, rank] {
        if (go.get()) run_rank(rank);
      });
  } catch (const std::exception& cause) {
    all_started.set_value(false);
    throw memory_error(formatted("starting a thread for each of {} ranks: {}", ranks, cause.what()));
  }
  all_started.set_value(true);
  run_rank(0);
}

}  // namespace

int rank_group::rank() const { return member_->rank(); }
int rank_group::size() const { return member_->size(); }
const execution& rank_group::how() const { return member_->how; }
void rank_group::together(const std::function<void()>& work) const { member_->together(work); }
void rank_group::set_memory(std::size_t bytes) const { member_->how.memory = bytes; }
traffic rank_group::traffic() const { return member_->counted; }
void rank_group::time_traffic(bool on) const { member_->timed = on; }

std::vector<std::byte> rank_group::all_gather_bytes(std::span<const std::byte> own) const {
  return member_->gather(std::vector(own.begin(), own.end()));
}

void rank_group::require_same(std::string_view name, const std::string& value) const {
  together([&] { require_same_on_all_ranks(*member_, {{name, formatted("'{}'", value)}}); });
}

rank_group group_on(std::unique_ptr<channel> hosts) {
  return rank_group(std::make_shared<group_member>(std::move(hosts), execution{.device = device::cpu()}));
}

void run_on_each(const std::vector<device>& devices, const std::function<void(const rank_group&)>& work,
                 const execution& how) {
  const std::vector<device> places = one_for_each_rank(devices);
  const auto ranks = static_cast<int>(places.size());
  execution each = how;
  each.stream = nullptr;
  each.threads = std::max(resolve_threads(how.threads) / ranks, 1);
  if (!places.front().is_cuda())
    each.memory = std::max<index_t>(memory_budget(device::cpu(), how.memory) / ranks, 1);

  std::vector<std::shared_ptr<group_member>> members;
  for (std::unique_ptr<channel>& hosts : make_thread_channels(ranks)) {
    each.device = places[members.size()];
    members.push_back(std::make_shared<group_member>(std::move(hosts), each));
  }
  std::vector<std::exception_ptr> problems(ranks);
  run_threads(ranks, [&](int rank) {
    // Each thread destroys its own member, since NCCL's destructor may wait for all ranks.
    const rank_group group(std::move(members[rank]));
    try {
      group.together([&] {
        if (rank > 0) gpu::settle_on(places[rank]);  // rank 0 is the caller's thread
        const gpu::scope on(places[rank]);
        gpu::require_runnable(places[rank]);
        work(group);
      });
    } catch (...) {
      problems[rank] = std::current_exception();
    }
  });

  // Only the rank that threw it has an exception of the caller's own type.
  for (const std::exception_ptr& problem : problems)
    if (problem && failure::of(problem).type == failure::kind::foreign) std::rethrow_exception(problem);
  if (problems.front()) std::rethrow_exception(problems.front());
}

rank_group join_nccl(ncclComm* communicator, const execution& how, double patience_seconds) {
  if (communicator == nullptr) throw input_error("the NCCL communicator is null");
  execution own = how;
  own.device = device_of_nccl(communicator);
  own.threads = resolve_threads(0);
  const auto member =
      std::make_shared<group_member>(make_nccl_channel(communicator, own, patience_seconds), own);
  member->together([&] {
    if (how.device != device{} && how.device != own.device)
      throw input_error(formatted("the device is {}, but the NCCL communicator is on {}",
                                  to_string(how.device), to_string(own.device)));
    gpu::require_runnable(own.device);
    member->how.threads = resolve_threads(how.threads);
  });
  member->counted = {};
  return rank_group(member);
}

}  // namespace tessera
