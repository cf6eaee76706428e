#include "clients/bench/audio/commands.h"

#include <CLI/CLI.hpp>

#include "clients/bench/audio/reports.h"

namespace wilco::bench {
namespace {

struct AudioCommand {
  AudioOptions options;
  bool json = false;
  CLI::App* app = nullptr;

  void add_seconds(std::size_t usual, const char* help) {
    options.seconds = usual;
    app->add_option("--seconds", options.seconds, help)->check(CLI::Range(2, 3600))->capture_default_str();
  }
  void add_pesq() {
    app->add_option("--pesq-python", options.pesq_python, "A Python that has the pesq package")
        ->capture_default_str();
  }
};

// The command keeps what this returns alive.
AudioCommand& add_audio_command(CLI::App& parent, const char* name, const char* help,
                                Report (*measure)(const AudioOptions&)) {
  const auto command = std::make_shared<AudioCommand>();
  CLI::App* app = command->app = parent.add_subcommand(name, help);
  app->add_option("--speech", command->options.speech, "Recordings (default: pocketsphinx-testdata's)");
  app->add_option("--seed", command->options.seed, "For all that is random")->capture_default_str();
  app->add_flag("--json", command->json, "Print one JSON object");
  app->callback([command, measure] { print(measure(command->options), command->json); });
  return *command;
}

}  // namespace

void add_audio_commands(CLI::App& app) {
  AudioCommand& playout = add_audio_command(
      app, "playout", "The jitter buffer against speexdsp's, and a fixed one or WebRTC's", playout_report);
  playout.app->add_option("--trace", playout.options.traces, "Link traces (default: five seeded models)");
  playout.app->add_option("--vs", playout.options.peer, "Measure WebRTC's buffer, in place of the fixed one")
      ->check(CLI::IsMember({"neteq"}));
  playout.add_seconds(120, "Of speech on each seeded model");
  playout.app
      ->add_option("--longest-call", playout.options.longest_call,
                   "In seconds; the shortest is a quarter of it")
      ->check(CLI::Range(2, 20))
      ->capture_default_str();
  playout.add_pesq();
  add_audio_command(app, "stall", "The slowest pull when 32 talkers stall at once", stall_report);
  add_audio_command(app, "noise", "PESQ of noisy speech, before and after the noise filter", noise_report)
      .add_pesq();
  add_audio_command(app, "echo", "The echo canceller against WebRTC's AEC3", echo_report).add_pesq();
  add_audio_command(app, "client", "One client's CPU time, and the delay from push to pull", client_report)
      .add_seconds(8, "For each measurement");
}

}  // namespace wilco::bench
