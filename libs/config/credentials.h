#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "libs/config/yaml.h"
#include "libs/model/address.h"

namespace wilco::config {

// How to reach control and who to be there: admin.yaml, game.yaml or relay.yaml.
struct Credentials {
  std::vector<model::Address> addresses;  // Of control's replicas. Never empty.
  std::string ca;                         // PEM. Empty: the system's roots.
  std::string key;                        // A secret.

  bool operator==(const Credentials&) const = default;
};

Result<Credentials> read_credentials(const Yaml& root);
// Also follows ca_file and key_file, from the file's own folder.
Result<Credentials> load_credentials(const std::filesystem::path& path);
std::string to_yaml(const Credentials& credentials);

}  // namespace wilco::config
