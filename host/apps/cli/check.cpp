#include <algorithm>
#include <memory>
#include <print>
#include <utility>

#include <tessera/check.hpp>

#include "host/apps/cli/commands.hpp"

namespace tessera::cli {
namespace {

std::string describe(device where) {
  if (!where.is_cuda()) return describe_build().simd_target;
  if (where.several != 0) return "all at once";
  const gpu_info gpu = list_gpus().at(where.ordinal);
  return formatted("{}, sm_{}", gpu.name, gpu.compute_capability);
}

void run_check(device where) {
  const std::vector<check_result> results = check(where);
  for (device last; const check_result& result : results) {
    if (std::exchange(last, result.device) != result.device)
      std::println("{} ({})", to_string(result.device), describe(result.device));
    const std::string& remark = result.passed() ? result.kernel : result.failure;
    std::println("  {:<8}{}{}{}", result.passed() ? "ok" : "FAILED", result.name, remark.empty() ? "" : ": ",
                 remark);
  }
  if (const auto failed = std::ranges::count(results, false, &check_result::passed); failed > 0)
    throw error(formatted("{} of {} checks failed", failed, results.size()));
  std::println("all {} checks gave the bits of one CPU thread", results.size());
}

}  // namespace

action check_command(arguments& args) {
  const auto where = std::make_shared<device>();
  args.option(
      {"--device", "NAME", "cpu, cuda for all GPUs, or a list such as cuda:0,1 (default: every device)"},
      [where](const std::string& name) { *where = parse_device(name); });
  return [where] { run_check(*where); };
}

}  // namespace tessera::cli
