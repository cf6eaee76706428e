#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "clients/bench/audio/commands.h"
#include "clients/bench/control/command.h"
#include "clients/bench/fanout/command.h"
#include "clients/bench/scale/command.h"
#include "libs/loop/descriptors.h"

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  wilco::loop::raise_descriptor_limit();
  CLI::App app("Measures the shipped Wilco programs.", "wilco-bench");
  app.set_version_flag("--version", WILCO_VERSION);
  app.require_subcommand(1);
  wilco::bench::add_fanout_commands(app);
  wilco::bench::add_control_command(app);
  wilco::bench::add_scale_command(app);
  wilco::bench::add_audio_commands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "wilco-bench: " << error.what() << '\n';
    return 1;
  }
  return 0;
}
