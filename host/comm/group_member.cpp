#include "host/comm/group_member.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

#include "host/comm/failure.hpp"
#include "host/comm/nccl.hpp"

namespace tessera {
namespace {

/// This unwinds a healthy rank's work as a cancellation does, so that it leaves a checkpoint.
struct interrupted : cancelled {
  interrupted() : cancelled("another rank has failed") {}
};

struct failure_report {
  failure cause;
  int depth;
  bool sounded_alarm;
  bool is_echo;
};

bool is_interruption(const std::exception_ptr& problem) {
  try {
    std::rethrow_exception(problem);
  } catch (const interrupted&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace

void group_member::together(const std::function<void()>& work) {
  if (agreed_error_) std::rethrow_exception(agreed_error_);
  const int depth = ++depth_;
  try {
    work();
    handshake(step::finish, depth);
    --depth_;
  } catch (...) {
    --depth_;
    if (!agreed_error_) agree_on_error(std::current_exception(), depth);
    std::rethrow_exception(depth <= agreed_depth_ ? std::exchange(agreed_error_, nullptr) : agreed_error_);
  }
}

void group_member::agree_on_error(const std::exception_ptr& problem, int depth) {
  // If the channel itself is lost, this rank's own exception stands for ever.
  agreed_error_ = problem;
  agreed_depth_ = 0;
  std::vector<failure_report> reports(size());
  reports[rank()] = {is_interruption(problem) ? failure{} : failure::of(problem), depth, !handshake_failed_,
                     problem == echo_};
  try {
    if (!std::exchange(handshake_failed_, false)) {
      channel_->sound_alarm();
      channel_->highest({1, 0, 0});
    }
    // NCCL is aborted only now, since an abort may wait for the other ranks' aborts.
    if (nccl_) std::exchange(nccl_, nullptr)->abort();
    channel_->gather(reinterpret_cast<std::byte*>(reports.data()),
                     even_bounds(size(), sizeof(failure_report)));
    for (int peer = 0; peer < size(); ++peer)
      if (peer != rank() && reports[peer].sounded_alarm) channel_->silence_alarm_of(peer);
  } catch (const error&) {
    return;
  }

  const auto first = std::ranges::min_element(reports, {}, [](const failure_report& each) {
    return std::tuple(each.cause.type == failure::kind::none, each.is_echo,
                      each.cause.type == failure::kind::cancelled);
  });
  const auto culprit = static_cast<int>(first - reports.begin());
  const bool unanimous =
      std::ranges::all_of(reports, [&](const failure_report& each) { return each.cause == first->cause; });
  const bool callers_own = culprit == rank() && first->cause.type == failure::kind::foreign;
  if (!unanimous && !callers_own) agreed_error_ = first->cause.on_rank(culprit, size());
  agreed_depth_ = std::ranges::min(reports, {}, &failure_report::depth).depth;
  echo_ = culprit == rank() || unanimous ? nullptr : agreed_error_;
}

void group_member::handshake(step kind, index_t count) {
  if (agreed_error_) std::rethrow_exception(agreed_error_);
  if (handshake_failed_) throw interrupted();
  mid_update_ = false;
  ++counted.roll_calls;
  const std::int64_t intent = count * 16 + std::to_underlying(kind);
  const auto [failed, highest, negated_lowest] = channel_->highest({0, intent, -intent});
  handshake_failed_ = failed != 0 || highest != -negated_lowest;
  // NCCL is aborted at once, since unwinding frees pinned memory, which waits for the GPU.
  if (handshake_failed_ && nccl_) nccl_->abort();
  if (failed != 0) throw interrupted();
  if (handshake_failed_) throw input_error("the ranks did not make the same calls in the same order");
}

void group_member::poll_alarm() {
  if (channel_->alarm_sounds()) handshake(step::ask_why, 0);
}

void group_member::watch(queue& on) {
  if (size() == 1) return;
  on.watch([this] {
    if (handshake_failed_) return;
    poll_alarm();
    channel_->check();
    if (nccl_) nccl_->check();
  });
}

transport& group_member::transport_for(device memory) {
  if (memory.is_cuda() == channel_->on_gpu()) return *channel_;
  if (!nccl_) {
    const std::vector<std::byte> id = gather(rank() == 0 ? make_nccl_id() : std::vector<std::byte>{});
    handshake(step::connect, 0);
    nccl_ = connect_nccl(id, rank(), size(), how, [this] { poll_alarm(); });
    nccl_->check();
  }
  return *nccl_;
}

// The first launch of a kernel loads it, and may wait for the GPU while it holds a lock of the whole process.
// If that GPU is in a collective which another thread has yet to launch, both would wait for ever.
void group_member::await_launches(const queue& on) {
  if (!on.where().is_cuda() || !channel_->shares_process()) return;
  if (channel_->on_gpu())
    on.wait();  // the hosts have no other way to meet
  else
    handshake(step::launched, 0);
}

void group_member::collective(const queue& on, step kind, index_t count, index_t bytes,
                              const std::function<void(transport&)>& run) {
  transport& carrier = transport_for(on.where());
  if (timed) on.wait();
  const auto start = std::chrono::steady_clock::now();
  // One handshake covers a GPU's whole update, so that its host queues the rest without a pause.
  const bool covered = mid_update_ && kind == step::all_gather && how.device.is_cuda();
  if (!covered) handshake(kind, count);
  const bool updating = covered || kind == step::reduce_scatter;
  run(carrier);
  await_launches(on);
  mid_update_ = updating;
  ++counted.collectives;
  counted.bytes += bytes;
  if (!timed) return;
  on.wait();
  counted.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void group_member::all_reduce(const queue& on, std::int64_t* values, index_t count) {
  if (size() == 1) return;
  collective(on, step::all_reduce, count, 8 * count,
             [&](transport& carrier) { carrier.all_reduce(on, values, count); });
}

void group_member::reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own,
                                  index_t count) {
  if (size() == 1) return alone().reduce_scatter(on, all, own, count);
  collective(on, step::reduce_scatter, count, 8 * count * size(),
             [&](transport& carrier) { carrier.reduce_scatter(on, all, own, count); });
}

void group_member::all_gather(const queue& on, double* all, index_t count) {
  if (size() == 1) return;
  collective(on, step::all_gather, count, 8 * count * size(),
             [&](transport& carrier) { carrier.all_gather(on, all, count); });
}

void group_member::exchange(const queue& on, std::span<const parcel> out, std::span<const parcel> in) {
  if (size() == 1) return;
  index_t sent = 0;
  for (const parcel& each : out) sent += static_cast<index_t>(each.bytes);
  collective(on, step::exchange, 0, sent, [&](transport& carrier) { carrier.exchange(on, out, in); });
}

void group_member::gather_on_hosts(void* all, std::span<const std::size_t> bounds) {
  handshake(step::gather, static_cast<index_t>(bounds.back()));
  channel_->gather(static_cast<std::byte*>(all), bounds);
  ++counted.collectives;
  counted.bytes += static_cast<index_t>(bounds.back());
}

std::vector<std::byte> group_member::gather_bytes(std::span<const std::byte> own) {
  std::vector<std::size_t> bounds(size() + 1);
  bounds[rank() + 1] = own.size();
  gather_on_hosts(&bounds[1], even_bounds(size(), sizeof(std::size_t)));
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  std::vector<std::byte> all(bounds.back());
  std::ranges::copy(own, all.data() + bounds[rank()]);
  gather_on_hosts(all.data(), bounds);
  return all;
}

}  // namespace tessera
