// Apache Mahout's k-means job and dump commands, with Mahout's results and its SequenceFiles.
// They throw `file_error` or `input_error` with the name of the file at fault.
#pragma once
#include <limits>
#include <string>
#include <string_view>

#include <tessera/output.hpp>

namespace tessera::mahout {

/// The Java class of a distance measure, given that name or its distinct part, such as "Cosine".
/// Throws `input_error`, which lists the known ones.
std::string measure_class(std::string_view name);

struct job_options {
  std::string input;     ///< a SequenceFile of vectors, or a folder of them, which all stay open
  std::string output;    ///< the folder for clusters-N and clusteredPoints
  std::string clusters;  ///< the clusters to start from; with `k`, the folder for the seeds
  std::int32_t k = 0;    ///< draws this many rows as seeds
  std::int64_t random_seed = 0;
  /// It applies to drawn seeds only, since given clusters name their own. By default it is SquaredEuclidean.
  std::string distance_measure = {};
  double convergence_delta = 0.5;
  int max_iterations = 1;
  bool overwrite = false;   ///< replaces an earlier run, once the input has passed its checks
  bool clustering = false;  ///< labels the rows, in clusteredPoints
  bool sequential = false;  ///< gives the results of Mahout's sequential method, and not MapReduce's
  /// clusteredPoints leaves out each row whose membership in its cluster is lower.
  double outlier_threshold = 0;
  cleanup_list* cleanup = nullptr;
};

struct job_result {
  int iterations;                ///< the N of clusters-N-final
  std::string distance_measure;  ///< the Java class of the one that was used
};

/// Runs Mahout's KMeansDriver. Each folder of the output appears whole or not at all.
job_result run_kmeans(const job_options& options, const execution& how = {});

struct dump_options {
  static constexpr index_t unlimited = std::numeric_limits<index_t>::max();

  std::string input;
  std::string output = {};         ///< a file for the UTF-8 text; by default it goes to standard output
  index_t characters = unlimited;  ///< of each value or cluster
  cleanup_list* cleanup = nullptr;
};

struct seqdumper_options : dump_options {
  index_t records = unlimited;  ///< of each file
  bool count_only = false;
  bool facets = false;  ///< counts the records of each key
  bool quiet = false;   ///< prints the records alone
};

/// Prints the records of a SequenceFile, or of a folder of them.
void seqdumper(const seqdumper_options& options);

struct clusterdump_options : dump_options {
  std::string points = {};     ///< a clusteredPoints folder, to list each cluster's rows
  index_t sample = unlimited;  ///< the most rows to list for each cluster
  bool csv = false;
};

/// Prints a folder of clusters.
void clusterdump(const clusterdump_options& options);

}  // namespace tessera::mahout
