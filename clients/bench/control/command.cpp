#include "clients/bench/control/command.h"

#include <CLI/CLI.hpp>

#include "clients/bench/control/measures.h"

namespace wilco::bench {

void add_control_command(CLI::App& app) {
  const auto plan = std::make_shared<ControlPlan>();
  CLI::App* command =
      app.add_subcommand("control", "Admissions, positions, moderation, memory and restart of wilco-control");
  command->add_option("--sessions", plan->sessions, "How many to admit")
      ->check(CLI::Range(100, 10'000'000))
      ->capture_default_str();
  command->add_option("--room-size", plan->room_size, "Sessions in each room")
      ->check(CLI::Range(5, 10'000))
      ->capture_default_str();
  command->add_option("--callers", plan->callers, "Admissions in flight")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  command->add_option("--database", plan->database,
                      "The URL of an empty PostgreSQL database (default: SQLite)");
  const CLI::Option* json = command->add_flag("--json")->description("Print one JSON object");
  command->callback([plan, json] { print(measure_control(*plan), json->count() > 0); });
}

}  // namespace wilco::bench
