#include "host/apps/cli/launch.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "host/apps/cli/launcher_module.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

std::optional<rank_group> ranks_of_program;
bool first_rank = true;

/// Open MPI, MPICH and srun each give the number in a variable of their own.
int launched_processes() {
  if (std::getenv("TESSERA_ALONE") != nullptr) return 1;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"})
    if (const char* value = std::getenv(name)) return static_cast<int>(std::strtol(value, nullptr, 10));
  return 1;
}

bool asks_for_help(std::span<char*> arguments) {
  return arguments.size() <= 1 || std::ranges::any_of(arguments, [](std::string_view word) {
           return word == "-h" || word == "--help" || word == "--version";
         });
}

bool is_shared(std::string_view command) { return command == "kmeans" || command == "predict"; }

const launcher_module& load_mpi(int processes) {
  const std::filesystem::path path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / launcher_module::file;
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);  // MPI's own plug-ins need its symbols
  void* const module = library != nullptr ? dlsym(library, launcher_module::symbol) : nullptr;
  if (module == nullptr)
    throw error(
        formatted("a job of {} processes needs MPI, and tessera built with it: {}", processes, dlerror()));
  return *static_cast<const launcher_module*>(module);
}

}  // namespace

launch::~launch() {
  ranks_of_program.reset();
  if (stop_mpi_ != nullptr) stop_mpi_();
}

void launch::run(std::span<char*> arguments, const std::function<void()>& command) {
  const int processes = launched_processes();
  if (processes <= 1 || asks_for_help(arguments)) return command();

  const launcher_module& mpi = load_mpi(processes);
  const rank_group ranks = group_on(mpi.start());
  stop_mpi_ = mpi.stop;
  if (ranks.size() != processes)
    throw error(
        formatted("{} processes were started, but MPI connects {}; use the mpirun that tessera was built "
                  "with, or srun --mpi=pmix, or set TESSERA_ALONE=1",
                  processes, ranks.size()));
  first_rank = ranks.rank() == 0;
  ranks.together([&] {
    ranks.require_same("the arguments (for separate runs, set TESSERA_ALONE=1)",
                       join_text(arguments.subspan(1), " "));
    if (is_shared(arguments[1])) ranks_of_program = ranks;
    if (ranks_of_program || first_rank) command();
  });
}

const std::optional<rank_group>& launched_ranks() { return ranks_of_program; }

bool is_first_rank() { return first_rank; }

execution take_place(const execution& wanted) {
  if (ranks_of_program) ranks_of_program->place(wanted);
  execution how = ranks_of_program ? ranks_of_program->how() : wanted;
  make_current(how);
  how.host_data = true;
  return how;
}

process_share share_of_input() {
  if (!ranks_of_program) return {};
  return {ranks_of_program->rank(), ranks_of_program->size(),
          [](const std::vector<double>& own) { return ranks_of_program->all_gather(own); }};
}

row_tally tally(index_t own_rows) {
  if (!ranks_of_program) return {0, own_rows};
  const std::vector<index_t> all = ranks_of_program->all_gather(std::vector{own_rows});
  return {std::reduce(all.begin(), all.begin() + ranks_of_program->rank()),
          std::reduce(all.begin(), all.end())};
}

kmeans_model kmeans_of_job(row_source& points, const kmeans_options& options, const execution& how) {
  if (!ranks_of_program) return kmeans(points, options, how);
  ranks_of_program->set_memory(how.memory);
  return kmeans(*ranks_of_program, points, options);
}

void predict_of_job(row_source& points, matrix_view centers, const prediction_sink& take,
                    const stream_predict_options& options, const execution& how) {
  if (!ranks_of_program) return predict(points, centers, take, options, how);
  ranks_of_program->set_memory(how.memory);
  predict(*ranks_of_program, points, centers, take, options);
}

}  // namespace tessera::cli
