#include "host/points/job.hpp"

#include <tessera/rank_group.hpp>
#include <tessera/source.hpp>

#include "host/comm/agreement.hpp"
#include "host/comm/group_member.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {

void run_alone(const row_source& source, const execution& how, const job_step& run) {
  alone ranks;
  run(job(resolve(how, source.in_memory().value_or(row_batch{}).points.data()), ranks));
}

void run_as_rank(const rank_group& ranks, const job_step& run) {
  ranks.together([&] {
    job work(ranks.how(), ranks.member());
    ranks.member().watch(work.queue);
    run(work);
  });
}

job_shape shape_of_job(const job& work, const row_source& source) {
  const source_shape own = source.shape();
  const bool blank = own.rows == 0 && own.columns == 0;
  if (!blank) check_points(own);
  require_same_on_all_ranks(work.ranks, {{"the number of columns", blank ? "" : std::to_string(own.columns)},
                                         {"the element type", blank ? "" : std::string(to_string(own.type))},
                                         {"whether there are weights", own.rows == 0  ? ""
                                                                       : own.weighted ? "yes"
                                                                                      : "no"}});

  job_shape shape{own.type, 0, false, 0, 0, own.rows};
  const std::vector<source_shape> all = work.ranks.gather(std::vector{own});
  for (int rank = 0; rank < work.ranks.size(); ++rank) {
    if (rank == work.ranks.rank()) shape.first_row = shape.rows;
    shape.rows += all[rank].rows;
    shape.weighted |= all[rank].weighted && all[rank].rows > 0;
    if (all[rank].columns == 0) continue;
    shape.type = all[rank].type;
    shape.columns = static_cast<int>(all[rank].columns);
  }
  check_points({shape.type, shape.rows, shape.columns});
  return shape;
}

void with_source_places(const row_source& source, const std::function<void(job_shape&)>& step) {
  job_shape shape{};
  try {
    step(shape);
  } catch (const input_error& problem) {
    error_fields refused = problem.fields();
    if ((refused.argument != "points" && refused.argument != "weights") || !refused.file.empty()) throw;
    if (refused.row) {
      *refused.row -= shape.first_row;
      if (*refused.row < 0 || *refused.row >= shape.own_rows) throw;
    }
    const std::optional<error_place> place = source.locate(refused);
    if (!place) throw;
    throw input_error(*place, problem.cause());
  }
}

}  // namespace tessera
