#include "libs/config/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "libs/config/duration.h"
#include "libs/model/text.h"

namespace wilco::config {
namespace {

constexpr int kUsageExitCode = 2;

model::Address address_or_throw(const std::string& flag, const std::string& text) {
  auto address = model::parse_address(text);
  if (!address.ok()) throw CLI::ValidationError(flag, address.error().message);
  return *std::move(address);
}

std::string key_of(const CLI::Option& option) {
  std::string key = option.get_single_name();
  std::ranges::replace(key, '-', '_');
  return key;
}

std::string variable_of(const CLI::Option& option) {
  std::string name = "WILCO_" + key_of(option);
  for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name;
}

std::string from_environment(const CLI::Option& option) {
  const char* const value = std::getenv(variable_of(option).c_str());
  return value != nullptr ? value : "";
}

// Not CLI11's envname(), which from version 2.4 passes over a value that fails its check.
void apply_variable(CLI::Option& option) {
  const std::string value = from_environment(option);
  if (option.count() > 0 || value.empty()) return;
  try {
    option.add_result(value);
    option.run_callback();
  } catch (const CLI::Error& error) {
    throw CLI::ValidationError(variable_of(option), error.what());
  }
}

Status apply_key(CLI::Option& option, const Yaml& entry) {
  if (option.count() > 0) return {};
  const auto values = entry.texts();
  WILCO_TRY(values);
  if (values->empty()) return {};
  try {
    option.add_result(*values);
    option.run_callback();
  } catch (const CLI::Error& error) {
    return entry.error(error.what());
  }
  return {};
}

Status apply_file(const std::string& path, const std::vector<CLI::Option*>& options,
                  const Sections& sections) {
  const auto root = load_yaml(path);
  WILCO_TRY(root);
  if (root->kind != Yaml::Kind::kMapping && root->kind != Yaml::Kind::kNull) {
    return root->error("expected lines of the form key: value");
  }
  std::vector<std::string> keys;
  keys.reserve(options.size() + sections.size());
  for (const CLI::Option* option : options) keys.push_back(key_of(*option));
  for (const auto& [key, reader] : sections) keys.push_back(key);
  for (const Yaml& entry : root->children) {
    const auto index = static_cast<std::size_t>(std::ranges::find(keys, entry.key) - keys.begin());
    if (index == keys.size()) return entry.unknown_key(keys);
    WILCO_TRY(index < options.size() ? apply_key(*options[index], entry) : sections.at(entry.key)(entry));
  }
  return {};
}

}  // namespace

CLI::Option* add_address(CLI::App& app, const std::string& name, model::Address& address,
                         const std::string& help) {
  const auto read = [name, &address](const std::string& text) { address = address_or_throw(name, text); };
  CLI::Option* option = app.add_option_function<std::string>(name, read, help)->type_name("HOST:PORT");
  return address.host.empty() ? option : option->default_str(model::to_string(address));
}

CLI::Option* add_addresses(CLI::App& app, const std::string& name, std::vector<model::Address>& addresses,
                           const std::string& help) {
  const auto read = [name, &addresses](const CLI::results_t& texts) {
    addresses.clear();
    for (const std::string& text : texts) addresses.push_back(address_or_throw(name, text));
    return true;
  };
  return app.add_option(name, read, help)->type_name("HOST:PORT")->delimiter(',')->take_all();
}

CLI::Option* add_duration(CLI::App& app, const std::string& name, Duration& duration,
                          const std::string& help) {
  const auto read = [name, &duration](const std::string& text) {
    const auto parsed = parse_duration(text);
    if (!parsed.ok()) throw CLI::ValidationError(name, parsed.error().message);
    duration = *parsed;
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("DURATION");
}

void add_log_flags(CLI::App& app, std::string& level, std::string& format) {
  app.add_option("--log-level", level, "The least that is logged")
      ->transform(CLI::IsMember({"debug", "info", "warn", "error"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("--log-format", format, "The form of log lines")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case))
      ->capture_default_str();
}

std::optional<int> parse_service_flags(CLI::App& app, int argc, const char* const* argv,
                                       const Sections& sections) {
  const auto options = app.get_options([&](CLI::Option* option) { return option != app.get_help_ptr(); });
  CLI::Option* file = nullptr;
  // CLI11 runs this after it has read the command line, and before it looks for required flags.
  const auto read_the_rest = [&](const std::string& flag) {
    const bool only_check = app.count("--check-config") > 0;
    // A variable would hide a bad value in the file.
    if (!only_check)
      for (CLI::Option* option : options) apply_variable(*option);
    const std::string path = flag.empty() ? from_environment(*file) : flag;
    if (path.empty() && only_check) throw CLI::RequiresError("--check-config", "--config");
    if (path.empty()) return;
    const Status status = apply_file(path, options, sections);
    if (!status.ok()) throw CLI::ValidationError(status.error().message);
    if (!only_check) return;
    fmt::print("{} is a valid configuration for {}\n", model::printable(path), app.get_name());
    throw CLI::Success();
  };
  file = app.add_option_function<std::string>("--config", read_the_rest,
                                              "A YAML file whose keys are these flags' names")
             ->type_name("FILE")
             ->force_callback();
  app.add_flag("--check-config")->description("Check the --config file, and exit");
  app.footer("Each flag that takes a value is also a variable: --log-level is WILCO_LOG_LEVEL.");
  app.set_version_flag("--version", WILCO_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "{}: {}\n", app.get_name(), model::printable(error.what()));
    return kUsageExitCode;
  }
  return std::nullopt;
}

}  // namespace wilco::config
