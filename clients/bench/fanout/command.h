#pragma once

namespace CLI {
class App;
}

namespace wilco::bench {

// fanout and sessions.
void add_fanout_commands(CLI::App& app);

}  // namespace wilco::bench
