// Input that is spread over several files, and over several processes.
#pragma once
#include <filesystem>
#include <numeric>
#include <optional>
#include <vector>

#include "host/io/formats/formats.hpp"

namespace tessera::io {

/// Hadoop and Spark leave _SUCCESS and checksums beside their parts.
bool is_part_name(const std::string& name);

enum class part_order {
  natural,  ///< a run of digits counts as a number, so 2 comes before 10
  bytes,    ///< as Hadoop lists a folder
};

/// `paths`, with each folder replaced by its part files. Throws `file_error` for a folder that has none.
std::vector<std::filesystem::path> list_parts(const std::vector<std::filesystem::path>& paths,
                                              part_order order = part_order::natural);

/// A note if a file such as "10.npy" comes right before "2.npy", as a shell's wildcard has them.
std::optional<std::string> note_on_order(const std::vector<std::filesystem::path>& files);

/// This process's fraction of each file. All processes get consecutive rows, and about as many bytes.
std::vector<file_fraction> partition_files(const std::vector<std::filesystem::path>& files,
                                           const process_share& processes);

/// The values of all processes, joined in the order of their ranks.
inline std::vector<double> gather(const process_share& processes, const std::vector<double>& own) {
  return processes.size > 1 ? processes.gather(own) : own;
}

/// The sum of the counts that were gathered from the processes before `rank`.
inline index_t total_before(const std::vector<double>& counts, int rank) {
  return static_cast<index_t>(std::accumulate(counts.begin(), counts.begin() + rank, 0.0));
}

}  // namespace tessera::io
