#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "clients/bot/bot.h"
#include "clients/bot/token_file.h"
#include "libs/model/paths.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

namespace wilco::bot {
namespace {

std::atomic<bool> interrupted = false;

struct BotArguments {
  std::string token_file;
  std::string say;
  std::string mic;
  std::string net;
  std::string text;
  std::string record;
  std::optional<double> seconds;
  std::vector<std::string> settings;
};

// Ends the program before it has joined.
using BadInput = ResultError;

void declare(CLI::App& app, BotArguments& arguments) {
  app.set_version_flag("--version", WILCO_VERSION);
  app.add_option("--token-file", arguments.token_file, "The join token; - is standard input")->required();
  auto* say = app.add_option("--say", arguments.say, "Speak a sound file as it is; - is standard input");
  app.add_option("--mic", arguments.mic, "Feed a sound file through the capture chain")->excludes(say);
  app.add_option("--net", arguments.net, "The net to speak on (default: the room's default)");
  app.add_option("--text", arguments.text, "The subtitle of --say")->needs(say);
  app.add_option("--record", arguments.record, "Write what is heard to a WAV file");
  app.add_option("--seconds", arguments.seconds, "End after this long");
  app.add_option("--set", arguments.settings, "Change a setting")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

sdk::Settings read_settings(const std::vector<std::string>& assignments) {
  sdk::Settings settings;
  for (const std::string_view assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
      throw BadInput(fmt::format("--set takes KEY=VALUE, not {}", assignment));
    or_throw(settings.set(assignment.substr(0, equals), assignment.substr(equals + 1)));
  }
  return settings;
}

BotScript read_script(const BotArguments& arguments, const sdk::Settings& settings) {
  BotScript script{.net = arguments.net, .text = arguments.text};
  if (arguments.seconds) {
    if (!(*arguments.seconds > 0)) throw BadInput("--seconds must be more than 0");
    script.length = std::chrono::duration<double>(*arguments.seconds);
  }
  if (arguments.token_file == "-" && (arguments.say == "-" || arguments.mic == "-"))
    throw BadInput("the token and the sound cannot both come from standard input");
  if (!arguments.say.empty()) script.say = or_throw(sdk::load_sound(model::path_from_utf8(arguments.say)));
  if (!arguments.mic.empty())
    script.mic = or_throw(sdk::load_sound_channels(model::path_from_utf8(arguments.mic)));
  if (!script.mic.empty() && settings.input_channel > std::ssize(script.mic)) {
    throw BadInput(fmt::format("input_channel is {}, but the file for --mic has only {}",
                               settings.input_channel, script.mic.size()));
  }
  if ((script.say || !script.mic.empty()) && !script.length && !(settings.enabled && settings.transmit)) {
    throw BadInput("nothing can be said with the setting enabled or transmit false");
  }
  return script;
}

ExitCode run(const BotArguments& arguments) {
  sdk::ClientOptions options{.settings = read_settings(arguments.settings)};
  BotScript script = read_script(arguments, options.settings);
  if (!script.mic.empty()) options.input.channels = static_cast<int>(script.mic.size());
  const auto client = or_throw(sdk::Client::create(options));
  or_throw(client->join(or_throw(read_token_file(arguments.token_file))));
  or_throw(client->select_net(arguments.net));
  // Last, so that a mistake in the rest does not cost an earlier recording.
  if (!arguments.record.empty()) {
    script.recording =
        or_throw(sdk::WavWriter::create(model::path_from_utf8(arguments.record), options.output));
  }

  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { interrupted = true; });
  return Bot(*client, std::move(script)).run(interrupted);
}

// The arguments are UTF-8.
int run_command_line(int argc, const char* const* argv) {
  CLI::App app("A headless Wilco client. It prints what happens as one JSON object a line.", "wilco-bot");
  BotArguments arguments;
  declare(app, arguments);
  try {
    app.parse(argc, argv);
    return run(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadUsage;
  } catch (const BadInput& error) {
    complain(error.what());
    return kBadUsage;
  } catch (const std::exception& error) {
    complain(error.what());
    return kFailure;
  }
}

}  // namespace
}  // namespace wilco::bot

#ifdef _WIN32
// Windows gives main() its arguments in a code page, which loses most of the world's letters.
int wmain(int argc, wchar_t** wide) {
  std::vector<std::string> words(argc);
  std::vector<const char*> argv(argc);
  for (int i = 0; i < argc; ++i) argv[i] = (words[i] = wilco::model::to_utf8(wide[i])).c_str();
  for (FILE* stream : {stdin, stdout}) _setmode(_fileno(stream), _O_BINARY);
  return wilco::bot::run_command_line(argc, argv.data());
}
#else
int main(int argc, char** argv) { return wilco::bot::run_command_line(argc, argv); }
#endif
