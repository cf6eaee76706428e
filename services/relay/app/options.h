#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libs/model/address.h"
#include "libs/telemetry/log.h"
#include "services/relay/core/settings.h"

namespace wilco::relay {

struct RelayOptions {
  std::string credentials;
  model::Address listen{"0.0.0.0", 7400};
  model::Address metrics_listen{"127.0.0.1", 9401};
  model::Address entry_listen;  // No host: there is none.
  std::vector<model::Address> advertise;
  std::uint32_t workers = 1;
  std::string region;
  std::string xdp_interface;
  std::optional<Duration> drain_timeout;
  EngineSettings settings;  // Its name is empty if none was given.
  telemetry::LogOptions log;
};

// Returns an exit code if the program should end: it has then printed the help or the error.
std::optional<int> parse_options(int argc, const char* const* argv, RelayOptions& options);

// Where clients reach worker `index`, which is bound to `bound`.
Result<std::vector<model::Address>> advertised_addresses(const RelayOptions& options, std::uint32_t index,
                                                         const model::Address& bound);

}  // namespace wilco::relay
