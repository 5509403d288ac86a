#pragma once
#include <filesystem>
#include <optional>
#include <string>

#include <tessera/kmeans.hpp>

namespace tessera::cli {

/// Looks after the checkpoint that the library writes. A run that does not resume keeps a copy of the one
/// that it finds, since a forgotten --resume would otherwise cost a long run after a second.
class checkpoint_file {
 public:
  explicit checkpoint_file(const checkpoint_options& options);
  ~checkpoint_file();
  checkpoint_file(const checkpoint_file&) = delete;
  checkpoint_file& operator=(const checkpoint_file&) = delete;

  /// What the user should hear once the run is under way; empty for nothing.
  const std::string& notice() const { return notice_; }
  /// What a run that was stopped has left.
  std::string outcome() const;
  /// For a run that has finished. Another run's checkpoint stays.
  void remove() const;

 private:
  bool is_foreign() const;

  std::filesystem::path path_;
  std::filesystem::path copy_;
  std::optional<std::filesystem::file_time_type> foreign_time_;
  std::string notice_;
};

}  // namespace tessera::cli
