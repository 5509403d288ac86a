#pragma once
#include "host/io/input_stream.hpp"

namespace tessera::io {

/// A file's whole content in memory: mapped if the file is plain, and otherwise read and inflated.
class input_file {
 public:
  /// Throws `file_error`.
  explicit input_file(const std::filesystem::path& path) : input_file(std::make_shared<input_stream>(path)) {}
  explicit input_file(std::shared_ptr<input_stream> stream) : stream_(std::move(stream)) {
    stream_->spool(std::make_shared<spill_space>());
    bytes_ = stream_->in_place(/*may_map=*/true);
  }

  const std::string& name() const { return stream_->name(); }
  std::string_view bytes() const { return {bytes_.get(), static_cast<std::size_t>(stream_->size())}; }

  /// Throws `file_error` with the file's name before `cause`.
  [[noreturn]] void refuse(std::string_view cause) const { stream_->refuse(std::string(cause)); }
  /// Refuses a file that was written to while it was mapped.
  void check_unchanged() const { stream_->check_unchanged(); }

 private:
  std::shared_ptr<input_stream> stream_;
  std::shared_ptr<char> bytes_;
};

}  // namespace tessera::io
