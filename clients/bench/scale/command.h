#pragma once

namespace CLI {
class App;
}

namespace wilco::bench {

void add_scale_command(CLI::App& app);

}  // namespace wilco::bench
