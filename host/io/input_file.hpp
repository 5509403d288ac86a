#pragma once
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tessera::io {

/// A file's whole content in memory: mapped if the file is regular, read if it is a pipe, and inflated if it
/// is gzipped.
class input_file {
 public:
  /// Throws `file_error`.
  explicit input_file(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  std::string_view bytes() const { return {bytes_.get(), size_}; }

  /// Keeps the content alive and points into it. Writes through the pointer never reach the file.
  std::shared_ptr<void> share(std::size_t offset) const { return {bytes_, bytes_.get() + offset}; }

  /// Throws `file_error` with the file's name before `cause`.
  [[noreturn]] void refuse(std::string_view cause) const;

  /// Refuses a file that ends before a header of `size` bytes does.
  void require_header(std::size_t size) const;

 private:
  void map(int descriptor, std::size_t size);
  void drain(int descriptor);
  void inflate();
  template <class Read>
  void collect(Read read_some);

  std::string name_;
  std::shared_ptr<char> bytes_;
  std::size_t size_ = 0;
};

}  // namespace tessera::io
