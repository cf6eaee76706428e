#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdlib>

#include "clients/radio/app.h"
#include "clients/radio/log.h"

namespace wilco::radio {
namespace {

struct RadioArguments {
  std::string token_file;
  std::string settings;
  std::string station;
  std::optional<float> scale;
};

std::filesystem::path usual_settings_path() {
  const auto folder = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  const auto config = folder("XDG_CONFIG_HOME");
  return (config.is_absolute() ? config : folder("HOME") / ".config") / "wilco" / "radio.yaml";
}

int refuse(std::string_view cause, int exit_code) {
  log("wilco-radio", cause);
  return exit_code;
}

int run(const RadioArguments& arguments) {
  TokenField token;
  if (!arguments.token_file.empty() && !token.read_file(arguments.token_file)) {
    // Not its name, which may be a token given in its place.
    return refuse("--token-file cannot be read: " + std::generic_category().message(errno), 2);
  }
  std::shared_ptr<sdk::Station> station;
  if (!arguments.station.empty()) {
    auto opened = sdk::Station::open(arguments.station);
    if (!opened.ok()) return refuse(opened.error().message, 2);
    station = *std::move(opened);
  }

  Window window(arguments.scale);
  SettingsStore store(arguments.settings);
  const auto made = DesktopRadio::create(store.saved());
  if (!made.ok()) return refuse(made.error().message, 1);
  DesktopRadio& radio = **made;
  DemoWorld world(*radio.client, std::move(station));
  if (!arguments.token_file.empty()) radio.join(token.secret());
  App(window, radio, world, store, std::move(token)).run();
  return 0;
}

}  // namespace
}  // namespace wilco::radio

int main(int argc, char** argv) {
  using namespace wilco::radio;
  RadioArguments arguments{.settings = usual_settings_path().string()};
  CLI::App app("Wilco's desktop client. Paste a token, and hold V to talk.", "wilco-radio");
  app.set_version_flag("--version", WILCO_VERSION);
  app.add_option("--token-file", arguments.token_file, "Join with this token at once; - is standard input");
  app.add_option("--settings", arguments.settings, "The settings file")->capture_default_str();
  app.add_option("--station", arguments.station, "The URL of an internet radio station for the map");
  app.add_option("--scale", arguments.scale, "The size of everything (default: 1, or 2 on a 4K screen)")
      ->check(CLI::Range(0.5F, 4.0F));
  try {
    app.parse(argc, argv);
    return run(arguments);
  } catch (const CLI::ExtrasError&) {
    return refuse("unknown argument; a token goes in the window or in --token-file (see --help)", 2);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::runtime_error& error) {
    return refuse(error.what(), 1);
  }
}
