#include "host/comm/nccl.hpp"

namespace tessera {
namespace {
[[noreturn]] void refuse() {
  throw device_error("several GPUs need NCCL, but tessera was built without it; name one GPU, as in cuda:0");
}
}  // namespace

void require_nccl() { refuse(); }
std::vector<std::byte> make_nccl_id() { refuse(); }
std::unique_ptr<transport> connect_nccl(const std::vector<std::byte>&, int, int, const execution&,
                                        const std::function<void()>&) {
  refuse();
}
device device_of_nccl(ncclComm*) { refuse(); }
std::unique_ptr<channel> make_nccl_channel(ncclComm*, const execution&, double) { refuse(); }

}  // namespace tessera
