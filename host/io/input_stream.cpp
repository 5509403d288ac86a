#include "host/io/input_stream.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "host/io/deflate.hpp"
#include "host/io/file_name.hpp"
#include "host/io/write_lock.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io {
namespace {

constexpr index_t step = 1 << 20;

/// A count can look like gzip's signature, so the name of such a format is believed.
bool begins_with_count(const std::filesystem::path& path) {
  const std::string ending = lower_case(path.extension());
  return ending.ends_with("vecs") || (ending.ends_with("bin") && ending != ".bin");
}

}  // namespace

class input_stream::gzip_reader {
 public:
  /// `start` has been read from `file` already.
  gzip_reader(input_stream& file, std::string start)
      : file_(file), piece_(std::move(start)), packed_(piece_), taken_(std::ssize(piece_)) {}

  index_t read(char* to, index_t size) try {
    index_t done = 0;
    while (done < size) {
      if (packed_.empty()) take_piece();
      if (stream_.ended() && packed_.empty()) break;
      if (stream_.ended() && packed_.front() == 0) {  // tapes and archives pad with zeros
        packed_.remove_prefix(std::min(packed_.find_first_not_of('\0'), packed_.size()));
        continue;
      }
      if (stream_.ended()) stream_.begin(wrapper::gzip);  // another member follows, as after `cat`
      done += static_cast<index_t>(stream_.inflate(packed_, {to + done, to + size}));
    }
    return done;
  } catch (const damaged_stream& damage) {
    file_.refuse(
        formatted("byte {}: the gzip data is damaged: {}", taken_ - std::ssize(packed_), damage.what()));
  }

 private:
  void take_piece() {
    piece_.resize(1 << 16);
    packed_ = std::string_view(piece_).substr(0, file_.read_stored(piece_.data(), std::ssize(piece_)));
    taken_ += std::ssize(packed_);
  }

  input_stream& file_;
  inflater stream_;
  std::string piece_;
  std::string_view packed_;  // what is left of it
  index_t taken_;
};

input_stream::input_stream(const std::filesystem::path& path)
    : name_(path), file_(std::fopen(file_of(path).c_str(), "rbe"), std::fclose) {
  struct stat status{};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) refuse(std::strerror(errno));
  opened_ = file_stamp(fileno(file_.get()));
  std::error_code unknown;
  absolute_ = std::filesystem::absolute(file_of(path), unknown);
  if (head(gzip_signature.size()) == gzip_signature && !begins_with_count(path)) {
    gzip_ = std::make_unique<gzip_reader>(*this, std::exchange(head_, {}));
    if (S_ISREG(status.st_mode)) gzip_size_ = status.st_size;
  } else if (S_ISREG(status.st_mode) && status.st_size > 0) {
    seekable_ = true;
    size_ = status.st_size;
  }
}

input_stream::~input_stream() = default;

void input_stream::refuse(const message& cause) const {
  message line;
  for (const auto& [text, option] : cause.parts()) line += on_one_line(text) + message(option);
  throw file_error(in_file(name_), line);
}

index_t input_stream::read_stored(char* to, index_t size) {
  const std::size_t count = std::fread(to, 1, size, file_.get());
  if (std::ferror(file_.get()) != 0) refuse(std::strerror(errno));
  check_unchanged();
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
  if (present < size) refuse(formatted("the header needs {} bytes, but the file has {}", size, present));
  return head(size);
}

void input_stream::check_inflates_to(std::size_t size, std::string_view claim) const {
  if (gzip_size_ > 0 && std::cmp_greater(size / best_deflate_ratio, gzip_size_))
    refuse(formatted("{}, which takes {} bytes, but {} bytes of gzip cannot hold so many", claim, size,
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
  while (spool_more(space, inspect)) continue;
}

bool input_stream::spool_more(const std::shared_ptr<spill_space>& space, const inspector& inspect) {
  if (seekable_) return false;
  if (!spooled_) spooled_ = std::make_shared<spill_store>(space);
  char* const room = spooled_->room(step);
  const index_t count = read(room, step);
  if (inspect) inspect({room, room + count}, size_);
  spooled_->commit(count);
  size_ += count;
  if (count == step) return true;

  spooled_->trim();
  gzip_.reset();
  seekable_ = true;
  position_ = 0;
  return false;
}

void input_stream::read_at(index_t offset, void* to, index_t size, int threads) const {
  char* const bytes = static_cast<char*>(to);
  if (threads > 1 && size > 2 * step)
    parallel_for(threads, size, 2 * step, [&](index_t begin, index_t end) {
      read_unchecked(offset + begin, bytes + begin, end - begin);
    });
  else
    read_unchecked(offset, to, size);
  if (!spooled_) check_unchanged();
}

void input_stream::close() const {
  const std::scoped_lock alone(reopening_);
  file_.reset();
}

int input_stream::descriptor() const {
  const std::scoped_lock alone(reopening_);
  if (!file_) file_.reset(std::fopen(absolute_.c_str(), "rbe"));
  if (!file_) refuse(std::strerror(errno));
  return fileno(file_.get());
}

void input_stream::check_unchanged() const {
  if (spooled_ && seekable_) return;  // all of it has been read
  if (file_stamp(descriptor()) != opened_) refuse("the file has changed since it was opened");
}

void input_stream::lock() const {
  if (!lock_for_reading(descriptor())) refuse("another program has this file open for writing");
}

void input_stream::read_unchecked(index_t offset, void* to, index_t size) const {
  char* const bytes = static_cast<char*>(to);
  if (spooled_) return spooled_->read(offset, to, size);
  for (index_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor(), bytes + done, size - done, offset + done));
    if (count < 0) refuse(formatted("byte {}: {}", offset + done, std::strerror(errno)));
    if (count == 0)
      refuse(formatted("byte {}: the file has shrunk; it had {} bytes when it was opened", offset + done,
                       size_));
    done += count;
  }
}

std::shared_ptr<char> input_stream::in_place(bool may_map) const {
  if (spooled_) return {spooled_, spooled_->memory()};
  if (!may_map) return nullptr;
  void* start = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor(), 0);
  if (start == MAP_FAILED) refuse(formatted("cannot map {} bytes: {}", size_, std::strerror(errno)));
  return {static_cast<char*>(start), [size = size_](char* mapped) { munmap(mapped, size); }};
}

}  // namespace tessera::io
