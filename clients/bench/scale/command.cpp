#include "clients/bench/scale/command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "clients/bench/scale/measures.h"

namespace wilco::bench {
namespace {

Timings time_everything(int factor, bool with_clients) {
  fmt::print(stderr, "at {} times the usual size\n", factor);
  Timings timings;
  {
    World world(factor);
    time_rpcs(world, timings);
    time_programs(world, timings);
  }
  if (with_clients) time_clients(factor, timings);
  return timings;
}

Report compare_sizes(int factor, bool with_clients) {
  const Timings usual = time_everything(1, with_clients);
  const Timings large = time_everything(factor, with_clients);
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
  const CLI::Option* no_clients =
      command->add_flag("--no-clients")->description("Leave out joining, drain and failover");
  const CLI::Option* json = command->add_flag("--json")->description("Print one JSON object");
  command->callback([=] { print(compare_sizes(*factor, no_clients->count() == 0), json->count() > 0); });
}

}  // namespace wilco::bench
