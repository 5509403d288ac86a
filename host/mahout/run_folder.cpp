#include "host/mahout/run_folder.hpp"

#include <algorithm>

#include "host/io/formats/sequence/writer.hpp"
#include "host/io/table/parts.hpp"
#include "host/mahout/classify.hpp"
#include "host/mahout/staged_folder.hpp"
#include "host/runtime/format.hpp"

namespace tessera::mahout {
namespace {

namespace fs = std::filesystem;

/// Mahout writes this delta beside clusteredPoints, whatever the job's is.
constexpr double classifying_delta = 0.001;

/// Hadoop refuses a file whose checksum file is stale.
fs::path checksum_file_of(const fs::path& file) {
  return file.parent_path() / formatted(".{}.crc", file.filename().string());
}

bool is_part_of_a_run(std::string_view name) {
  if (name == "clusteredPoints" || name == "_policy" || name == "._policy.crc") return true;
  if (name.starts_with(".cluster") && name.ends_with(".partial"))
    return true;  // staged by a run that was killed
  constexpr std::string_view prefix = "clusters-";
  constexpr std::string_view suffix = "-final";
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  return !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Whether `path` leads through `outer`, as it is written or once its links are followed.
bool lies_in(const fs::path& path, const fs::path& outer) {
  std::error_code absent;
  for (fs::path step :
       {fs::absolute(path).lexically_normal(), fs::weakly_canonical(fs::absolute(path), absent)})
    for (; step.has_relative_path(); step = step.parent_path())
      if (fs::equivalent(step, outer, absent)) return true;
  return false;
}

[[noreturn]] void refuse_path(const fs::path& path, const std::string& cause, const std::string& option) {
  throw input_error(place_of({.code = errc::bad_option, .argument = option, .file = path}),
                    cause + "; choose another " + message(option_name{option}));
}

void write_policy(io::output_file& file, double delta) {
  sequence::record_writer writer(file, sequence::text_class, policy_class);
  writer.append(sequence::encode_text(""), encode_policy(delta));
  writer.flush();
}

void write_clusters(const fs::path& target, const std::vector<cluster>& clusters, bool a_file_each,
                    const job_options& options, std::span<const fs::path> earlier = {}) {
  staged_folder folder(target, *options.cleanup);
  const std::size_t per_file = a_file_each ? 1 : clusters.size();
  for (std::size_t first = 0; first < clusters.size(); first += per_file) {
    sequence::record_writer writer(folder.open(a_file_each ? formatted("part-{:05}", first) : "part-r-00000"),
                                   sequence::int_class, cluster_class);
    for (std::size_t i = first; i < first + per_file; ++i)
      writer.append(sequence::encode_int(static_cast<std::int32_t>(i)), encode_cluster(clusters[i]));
    writer.flush();
  }
  write_policy(folder.open("_policy"), options.convergence_delta);
  if (!a_file_each) folder.open("_SUCCESS");
  folder.commit(earlier);
}

void write_seeds(const fs::path& target, const seeds& drawn, const fs::path& claimed, cleanup_list* cleanup) {
  std::error_code absent;
  output_files result({target}, {},
                      fs::equivalent(target.parent_path(), claimed, absent) ? "" : target.parent_path(),
                      cleanup);
  sequence::record_writer writer(result.open(target), sequence::text_class, cluster_class, true);
  for (std::size_t i = 0; i < drawn.keys.size(); ++i)
    writer.append(sequence::encode_text(drawn.keys[i]), encode_cluster(drawn.clusters[i]));
  writer.flush();
  result.commit();
}

}  // namespace

run_folder::run_folder(job_options options) : options_(std::move(options)), folder_(options_.output) {
  if (options_.cleanup == nullptr) options_.cleanup = &own_cleanup_;
  const output_files writable({folder_ / "_policy"}, {}, folder_, options_.cleanup);
  if (lies_in(folder_, options_.input)) refuse_path(options_.output, "this lies in the input", "output");
  find_earlier();
}

void run_folder::find_earlier() {
  earlier_.clear();
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, absent))
    if (is_part_of_a_run(entry.path().filename().string())) earlier_.push_back(entry);
  std::ranges::sort(earlier_, std::greater());

  std::vector<fs::path> read = io::list_parts({options_.input});
  if (options_.k > 0)
    check_seed_folder();
  else
    read.append_range(cluster_files(options_.clusters));

  for (const fs::path& old : earlier_)
    for (const fs::path& file : read)
      if (lies_in(file, old)) refuse_path(file, "the run reads this and would replace it", "output");
  if (!earlier_.empty() && !options_.overwrite)
    throw input_error(
        place_of({.file = earlier_.front()}),
        "an earlier run left this; give " + message(option_name{"overwrite"}) + " to replace it");
}

void run_folder::check_seed_folder() {
  const fs::path folder = options_.clusters;
  seed_file_ = folder / "part-randomSeed";
  if (lies_in(folder, options_.input)) refuse_path(options_.clusters, "this lies in the input", "clusters");
  const output_files writable({seed_file_}, {}, folder, options_.cleanup);
  const fs::path own = fs::weakly_canonical(fs::absolute(folder_));
  if (is_part_of_a_run(fs::weakly_canonical(fs::absolute(folder)).lexically_relative(own).begin()->string()))
    refuse_path(options_.clusters, "the run writes this folder", "clusters");
  if (!fs::exists(folder)) return;
  for (const fs::path& file : cluster_files(folder))
    if (file != seed_file_) refuse_path(file, "the drawn seeds would mix with this file", "clusters");
  for (const fs::path& old : {seed_file_, checksum_file_of(seed_file_)})
    if (fs::exists(old)) earlier_.push_back(old);
}

void run_folder::begin(const seeds& start) {
  claim_.emplace(std::vector<fs::path>(), std::span<const std::string>(), folder_, options_.cleanup)
      .create_folder();
  find_earlier();  // another run may have come and gone since the first look
  claim_->commit();
  // The seeds lie in another folder. The old ones go first and the new ones come last, so a kill never leaves
  // the seeds of one run with the clusters of the other.
  std::vector<fs::path> earlier_run;
  for (const fs::path& old : earlier_)
    if (is_part_of_a_run(old.filename().native()))
      earlier_run.push_back(old);
    else
      fs::remove(old);
  write_clusters(folder_ / "clusters-0", start.clusters, true, options_, earlier_run);
  if (options_.k > 0) write_seeds(seed_file_, start, folder_, options_.cleanup);
}

void run_folder::write_iteration(int iteration, bool last, const std::vector<cluster>& clusters) const {
  write_clusters(folder_ / formatted("clusters-{}{}", iteration, last ? "-final" : ""), clusters,
                 options_.sequential, options_);
}

void run_folder::write_points(points& input, const std::vector<cluster>& clusters, measure distance,
                              const execution& how) const {
  {
    output_files policy({}, {}, {}, options_.cleanup);
    write_policy(policy.open(folder_ / "_policy"), classifying_delta);
    policy.commit();
  }
  staged_folder folder(folder_ / "clusteredPoints", *options_.cleanup);
  std::optional<sequence::record_writer> writer;
  index_t opened = 0;
  const auto reach = [&](index_t part) {
    for (; opened <= (options_.sequential ? 0 : part); ++opened) {
      if (writer) writer->flush();
      writer.emplace(folder.open(options_.sequential ? "part-m-0" : formatted("part-m-{:05}", opened)),
                     sequence::int_class, point_class);
    }
    return &*writer;
  };
  const auto take = [&](index_t part, std::int32_t id, std::string_view value) {
    reach(part)->append(sequence::encode_int(id), value);
  };
  classify(input, clusters, distance, options_, how, take);
  reach(std::ssize(input.parts()) - 1)->flush();
  if (!options_.sequential) folder.open("_SUCCESS");
  folder.commit();
}

}  // namespace tessera::mahout
