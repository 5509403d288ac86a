#include "host/runtime/uploader.hpp"

namespace tessera {

uploader::uploader(device gpu, std::size_t piece_bytes) : gpu_(gpu) {
  const gpu::scope on(gpu);
  stream_ = gpu::make_stream();
  if (piece_bytes > 0) pinned_ = {gpu::allocate_pinned(piece_bytes), gpu::allocate_pinned(piece_bytes)};
}

const std::byte* uploader::next_piece(const queue& opened, const std::function<void(std::byte*)>& fill) {
  std::swap(pinned_[0], pinned_[1]);
  auto* piece = static_cast<std::byte*>(pinned_[0].get());
  try {
    fill(piece);
  } catch (...) {
    opened.wait();  // the last piece's buffer is about to be freed
    throw;
  }
  opened.wait();
  return piece;
}

}  // namespace tessera
