#include "host/apps/cli/mahout/run_folder.hpp"

#include <algorithm>

#include "host/apps/cli/mahout/staged_folder.hpp"
#include "host/io/formats/sequence/writer.hpp"
#include "host/io/table/parts.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

namespace fs = std::filesystem;
namespace sequence = io::sequence;

/// What Mahout writes beside clusteredPoints, whatever -cd is.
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

void write_policy(io::output_file& file, double delta) {
  sequence::record_writer writer(file, sequence::text_class, mahout::policy_class);
  writer.append(sequence::encode_text(""), mahout::encode_policy(delta));
  writer.flush();
}

void write_clusters(const fs::path& target, const std::vector<mahout::cluster>& clusters, bool a_file_each,
                    double delta, std::span<const fs::path> earlier = {}) {
  staged_folder folder(target);
  const std::size_t per_file = a_file_each ? 1 : clusters.size();
  for (std::size_t first = 0; first < clusters.size(); first += per_file) {
    sequence::record_writer writer(folder.open(a_file_each ? formatted("part-{:05}", first) : "part-r-00000"),
                                   sequence::int_class, mahout::cluster_class);
    for (std::size_t i = first; i < first + per_file; ++i)
      writer.append(sequence::encode_int(static_cast<std::int32_t>(i)), mahout::encode_cluster(clusters[i]));
    writer.flush();
  }
  write_policy(folder.open("_policy"), delta);
  if (!a_file_each) folder.open("_SUCCESS");
  folder.commit_in_place_of(earlier);
}

void write_seeds(const fs::path& target, const mahout::seeds& drawn, const fs::path& claimed) {
  std::error_code absent;
  outputs result({target}, {},
                 fs::equivalent(target.parent_path(), claimed, absent) ? "" : target.parent_path());
  sequence::record_writer writer(result.open(target), sequence::text_class, mahout::cluster_class, true);
  for (std::size_t i = 0; i < drawn.keys.size(); ++i)
    writer.append(sequence::encode_text(drawn.keys[i]), mahout::encode_cluster(drawn.clusters[i]));
  writer.flush();
  result.commit();
}

}  // namespace

run_folder::run_folder(run_layout layout, fs::path input)
    : layout_(std::move(layout)), input_(std::move(input)), folder_(layout_.output) {
  const outputs writable({folder_ / "_policy"}, {}, folder_);
  if (lies_in(folder_, input_))
    throw input_error(formatted("{}: this lies in the input; choose another -o", layout_.output));
  find_earlier();
}

void run_folder::find_earlier() {
  earlier_.clear();
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, absent))
    if (is_part_of_a_run(entry.path().filename().string())) earlier_.push_back(entry);
  std::ranges::sort(earlier_, std::greater());

  std::vector<fs::path> read = io::list_parts({input_});
  if (layout_.draws_seeds)
    check_seed_folder();
  else
    std::ranges::copy(mahout::cluster_files(layout_.clusters), std::back_inserter(read));

  for (const fs::path& old : earlier_)
    for (const fs::path& file : read)
      if (lies_in(file, old))
        throw input_error(
            formatted("{}: the run reads this and would replace it; choose another -o", file.string()));
  if (!earlier_.empty() && !layout_.overwrite)
    throw input_error(
        formatted("{}: an earlier run left this; give -ow to replace it", earlier_.front().string()));
}

void run_folder::check_seed_folder() {
  const fs::path folder = layout_.clusters;
  seed_file_ = folder / "part-randomSeed";
  if (lies_in(folder, input_))
    throw input_error(formatted("{}: this lies in the input; choose another -c", layout_.clusters));
  const outputs writable({seed_file_}, {}, folder);
  const fs::path own = fs::weakly_canonical(fs::absolute(folder_));
  if (is_part_of_a_run(fs::weakly_canonical(fs::absolute(folder)).lexically_relative(own).begin()->string()))
    throw input_error(formatted("{}: the run writes this folder; choose another -c", layout_.clusters));
  if (!fs::exists(folder)) return;
  for (const fs::path& file : mahout::cluster_files(folder))
    if (file != seed_file_)
      throw input_error(
          formatted("{}: the seeds of -k would mix with this file; choose another -c", file.string()));
  for (const fs::path& old : {seed_file_, checksum_file_of(seed_file_)})
    if (fs::exists(old)) earlier_.push_back(old);
}

void run_folder::begin(const mahout::seeds& start) {
  claim_.emplace(std::vector<fs::path>(), std::span<const std::string>(), folder_).create_folder();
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
  write_clusters(folder_ / "clusters-0", start.clusters, true, layout_.convergence_delta, earlier_run);
  if (layout_.draws_seeds) write_seeds(seed_file_, start, folder_);
}

void run_folder::write_iteration(int iteration, bool last,
                                 const std::vector<mahout::cluster>& clusters) const {
  write_clusters(folder_ / formatted("clusters-{}{}", iteration, last ? "-final" : ""), clusters,
                 layout_.sequential, layout_.convergence_delta);
}

void run_folder::write_points(index_t parts,
                              const std::function<void(const mahout::point_sink&)>& classify) const {
  {
    outputs policy({}, {});
    write_policy(policy.open(folder_ / "_policy"), classifying_delta);
    policy.commit();
  }
  staged_folder folder(folder_ / "clusteredPoints");
  std::optional<sequence::record_writer> writer;
  index_t opened = 0;
  const auto reach = [&](index_t part) {
    for (; opened <= (layout_.sequential ? 0 : part); ++opened) {
      if (writer) writer->flush();
      writer.emplace(folder.open(layout_.sequential ? "part-m-0" : formatted("part-m-{:05}", opened)),
                     sequence::int_class, mahout::point_class);
    }
    return &*writer;
  };
  classify([&](index_t part, std::int32_t id, std::string_view value) {
    reach(part)->append(sequence::encode_int(id), value);
  });
  reach(parts - 1)->flush();
  if (!layout_.sequential) folder.open("_SUCCESS");
  folder.commit();
}

}  // namespace tessera::cli
