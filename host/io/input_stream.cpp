#include "host/io/input_stream.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <zlib.h>
#include <tessera/error.hpp>

#include "host/io/columns.hpp"
#include "host/io/file_name.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io {
namespace {

constexpr std::string_view gzip_signature = "\x1f\x8b\x08";
constexpr index_t step = 1 << 20;

}  // namespace

class input_stream::inflater {
 public:
  /// `start` has been read from `file` already.
  inflater(input_stream& file, std::string start) : file_(file), packed_(std::move(start)) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) file.refuse("zlib cannot start");
    offer(std::ssize(packed_));
  }
  ~inflater() { inflateEnd(&stream_); }
  inflater(const inflater&) = delete;
  inflater& operator=(const inflater&) = delete;

  index_t read(char* to, index_t size) {
    index_t done = 0;
    while (done < size) {
      if (stream_.avail_in == 0) {
        packed_.resize(1 << 16);
        offer(file_.read_stored(packed_.data(), std::ssize(packed_)));
      }
      if (status_ == Z_STREAM_END && stream_.avail_in == 0) break;
      if (status_ == Z_STREAM_END) inflateReset(&stream_);  // another member follows, as after `cat`
      stream_.next_out = reinterpret_cast<Bytef*>(to + done);
      stream_.avail_out = std::min(size - done, step);
      status_ = inflate(&stream_, Z_NO_FLUSH);
      if (status_ != Z_OK && status_ != Z_STREAM_END)
        file_.refuse(fmt::format("byte {}: the gzip data is damaged: {}", offered_ - stream_.avail_in,
                                 stream_.msg != nullptr ? stream_.msg : "it ends too early"));
      done = reinterpret_cast<char*>(stream_.next_out) - to;
    }
    return done;
  }

 private:
  void offer(index_t size) {
    stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream_.avail_in = size;
    offered_ += size;
  }

  input_stream& file_;
  std::string packed_;
  index_t offered_ = 0;
  z_stream stream_{};
  int status_ = Z_OK;
};

input_stream::input_stream(const std::filesystem::path& path)
    : name_(path), file_(std::fopen(file_of(path).c_str(), "rbe"), std::fclose) {
  struct stat status {};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) refuse(std::strerror(errno));
  // A row count can look like the signature, so a name that promises something else is believed.
  if (head(gzip_signature.size()) == gzip_signature && (is_gzip_name(path) || !path.has_extension())) {
    gzip_ = std::make_unique<inflater>(*this, std::exchange(head_, {}));
    if (S_ISREG(status.st_mode)) gzip_size_ = status.st_size;
  } else if (S_ISREG(status.st_mode) && status.st_size > 0) {
    seekable_ = true;
    size_ = status.st_size;
  }
}

input_stream::~input_stream() = default;

void input_stream::refuse(std::string_view cause) const {
  throw file_error(fmt::format("{}: {}", name_, on_one_line(std::string(cause))));
}

index_t input_stream::read_stored(char* to, index_t size) {
  const std::size_t count = std::fread(to, 1, size, file_.get());
  if (std::ferror(file_.get()) != 0) refuse(std::strerror(errno));
  return static_cast<index_t>(count);
}

index_t input_stream::read_content(char* to, index_t size) {
  return gzip_ ? gzip_->read(to, size) : read_stored(to, size);
}

std::string_view input_stream::head(index_t size) {
  if (seekable_) size = std::min(size, size_);
  if (const index_t held = std::ssize(head_); held < size) {
    head_.resize(size);
    if (seekable_)
      read_at(held, &head_[held], size - held);
    else
      head_.resize(held + read_content(&head_[held], size - held));
  }
  return std::string_view(head_).substr(0, size);
}

std::string_view input_stream::header(index_t size) {
  const index_t present = seekable_ ? size_ : std::ssize(head(size));
  if (present < size) refuse(fmt::format("the header needs {} bytes, but the file has {}", size, present));
  return head(size);
}

void input_stream::check_inflates_to(std::size_t size, std::string_view claim) const {
  if (gzip_size_ > 0 && std::cmp_greater(size / best_deflate_ratio, gzip_size_))
    refuse(fmt::format("{}, which takes {} bytes, but {} bytes of gzip cannot hold so many", claim, size,
                       gzip_size_));
}

index_t input_stream::read(char* to, index_t size, int threads) {
  index_t count = 0;
  if (seekable_) {
    count = std::min(size, size_ - position_);
    read_at(position_, to, count, threads);
  } else {
    if (position_ < std::ssize(head_)) count = static_cast<index_t>(head_.copy(to, size, position_));
    count += read_content(to + count, size - count);
  }
  position_ += count;
  return count;
}

void input_stream::spool(const std::shared_ptr<spill_space>& space, const inspector& inspect) {
  if (seekable_) return;
  spooled_ = std::make_shared<spill_store>(space);
  while (true) {
    char* const room = spooled_->room(step);
    const index_t count = read(room, step);
    if (count == 0) break;
    if (inspect) inspect({room, room + count}, spooled_->size());
    spooled_->commit(count);
  }
  spooled_->trim();
  seekable_ = true;
  size_ = std::exchange(position_, 0);
}

void input_stream::read_at(index_t offset, void* to, index_t size, int threads) const {
  char* const bytes = static_cast<char*>(to);
  if (threads > 1 && size > 2 * step)
    return run_workers(threads, size, 2 * step, [&](work_share& work) {
      while (const auto part = work.claim())
        read_at(offset + part.begin, bytes + part.begin, part.end - part.begin);
    });
  if (spooled_) return spooled_->read(offset, to, size);
  for (index_t done = 0; done < size;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(fileno(file_.get()), bytes + done, size - done, offset + done));
    if (count < 0) refuse(fmt::format("byte {}: {}", offset + done, std::strerror(errno)));
    if (count == 0)
      refuse(fmt::format("byte {}: the file has shrunk; it had {} bytes when it was opened", offset + done,
                         size_));
    done += count;
  }
}

std::shared_ptr<char> input_stream::in_place(bool may_map) const {
  if (spooled_) return {spooled_, spooled_->memory()};
  if (!may_map) return nullptr;
  void* start =
      mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fileno(file_.get()), 0);
  if (start == MAP_FAILED) refuse(fmt::format("cannot map {} bytes: {}", size_, std::strerror(errno)));
  return {static_cast<char*>(start), [size = size_](char* mapped) { munmap(mapped, size); }};
}

}  // namespace tessera::io
