// Several files that are replaced together, or not at all.
#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tessera/io.hpp>

namespace tessera {

namespace io {
class output_file;
}

/// The temporary files and new folders of unfinished outputs, for a program that ends on a signal without
/// unwinding. A thread of that program locks `mutex` for good, and removes `paths`, the last one first.
struct cleanup_list {
  std::mutex mutex;
  std::vector<std::filesystem::path> paths;
};

/// Files that are written under temporary names, and appear together on `commit`. Without it nothing changes.
/// Those in `folder` are all old or all new even after a kill. Pipes and devices are written directly.
/// A failure to write is a `file_error`.
class output_files {
 public:
  /// Refuses now, before any long work, a target that is one of `inputs` or cannot be written. It also
  /// removes the temporary files that a killed process left beside the targets. `folder` is created when it
  /// is needed. Objects that share a `cleanup` list must be used by one thread, and end in the reverse order.
  output_files(const std::vector<std::filesystem::path>& targets, std::span<const std::string> inputs = {},
               std::filesystem::path folder = {}, cleanup_list* cleanup = nullptr);
  ~output_files();

  /// Writes a whole file, gzipped if its name ends in ".gz".
  void write(const std::filesystem::path& target, std::string_view bytes);
  /// Returns a function that takes a table's rows in host memory, piece by piece, until `commit`. It writes
  /// and throws as `write_table` does. The pieces must add up to `shape`.
  std::function<void(matrix_view)> open_table(const std::filesystem::path& target, const source_shape& shape,
                                              const write_options& options = {});
  /// This is for tessera's own writers, since the type is private.
  io::output_file& open(const std::filesystem::path& target);
  /// Makes `commit` remove this file of `folder`, unless a new one has been written.
  void remove_on_commit(const std::filesystem::path& target);
  /// Creates and locks `folder` early, for a file such as a checkpoint that must appear before the others.
  /// It refuses a folder that another writer has locked.
  void create_folder();

  void commit();
  /// After `commit`, this returns once all files are on the disk.
  void flush() const;

  /// Throws `file_error` unless the name tells a format in which a table can be written.
  static void check_table_name(const std::filesystem::path& target);
  /// Whether `target` is a pipe, a device or an inherited descriptor.
  static bool is_stream(const std::filesystem::path& target);
  static bool is_standard_output(const std::filesystem::path& target);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

/// The files that a `file_source` would read for `paths`, in which a folder stands for its parts.
/// Throws `input_error` if one of `outputs` would become such a part.
std::vector<std::string> input_files(std::span<const std::string> paths,
                                     const std::vector<std::filesystem::path>& outputs = {});

}  // namespace tessera
