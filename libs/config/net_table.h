#pragma once

#include <filesystem>

#include "libs/config/yaml.h"
#include "libs/model/net.h"

namespace wilco::config {

// The value of a `nets:` key. The count is held only to model::kMaxNetsOnWire: control has the real limit.
Result<model::NetTable> read_nets(const Yaml& list);

// A document whose one key is `nets`.
Result<model::NetTable> read_net_file(const Yaml& root);
Result<model::NetTable> load_net_file(const std::filesystem::path& path);

}  // namespace wilco::config
