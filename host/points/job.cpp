#include "host/points/job.hpp"

#include <tessera/rank_group.hpp>
#include <tessera/source.hpp>

#include "host/comm/group_member.hpp"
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

}  // namespace tessera
