#include "clients/bench/scale/command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <set>

#include "clients/bench/scale/measures.h"

namespace wilco::bench {
namespace {

constexpr int kLargestSdkFactor = 10;  // Beyond it the SDK's limits are passed.

using Parts = std::set<std::string>;

Timings time_everything(int factor, const Parts& parts) {
  fmt::print(stderr, "at {} times the usual size\n", factor);
  Timings timings;
  if (parts.contains("control")) {
    World world(factor);
    time_rpcs(world, timings);
    time_programs(world, timings);
  }
  if (parts.contains("clients")) time_clients(factor, timings);
  if (parts.contains("sdk")) time_sdk_calls(factor, timings);
  return timings;
}

Report compare_sizes(int factor, const Parts& parts) {
  if (parts.contains("sdk") && factor > kLargestSdkFactor) {
    throw CLI::ValidationError("--factor", fmt::format("the sdk part takes at most {}", kLargestSdkFactor));
  }
  const Timings usual = time_everything(1, parts);
  const Timings large = time_everything(factor, parts);
  Report rows;
  for (std::size_t i = 0; i < usual.rows.size(); ++i) {
    const Timing& row = usual.rows[i];
    rows.push_back({{"what", row.what},
                    {"usual_ms", row.ms},
                    {"large_ms", large.rows[i].ms},
                    {"growth", large.rows[i].ms / row.ms},
                    {"growth_of_job", row.job == Job::kSame ? 1 : factor}});
  }
  return {{"factor", factor}, {"timings", rows}};
}

}  // namespace

void add_scale_command(CLI::App& app) {
  const auto factor = std::make_shared<int>(10);
  CLI::App* command = app.add_subcommand("scale", "Every call and command, at a usual size and a larger one");
  command->add_option("--factor", *factor, "How much larger")
      ->check(CLI::Range(1, 40))
      ->capture_default_str();
  const auto parts = std::make_shared<Parts>(Parts{"control", "clients", "sdk"});
  command
      ->add_option("--parts", *parts, "Of RPCs and wilcoctl; joining, drain and failover; the C++ and C APIs")
      ->check(CLI::IsMember(*parts));
  const CLI::Option* json = command->add_flag("--json")->description("Print one JSON object");
  command->callback([=] { print(compare_sizes(*factor, *parts), json->count() > 0); });
}

}  // namespace wilco::bench
