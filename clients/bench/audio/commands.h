#pragma once

namespace CLI {
class App;
}

namespace wilco::bench {

// playout, noise, echo and client.
void add_audio_commands(CLI::App& app);

}  // namespace wilco::bench
