#include "libs/config/credentials.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "libs/config/files.h"
#include "libs/model/text.h"

namespace wilco::config {
namespace {

Status read_addresses(const Yaml& entry, std::vector<model::Address>& addresses) {
  const auto texts = entry.texts();
  WILCO_TRY(texts);
  for (const std::string& text : *texts) {
    const auto address = model::parse_address(text);
    if (!address.ok()) return entry.error(address.error().message);
    addresses.push_back(*address);
  }
  return {};
}

Status read_credentials_key(const Yaml& entry, Credentials& credentials) {
  if (entry.key == "address") return read_addresses(entry, credentials.addresses);
  if (entry.key != "ca" && entry.key != "key")
    return entry.unknown_key({"address", "ca", "ca_file", "key", "key_file"});
  WILCO_TRY(entry.text());
  if (entry.key == "ca") {
    if (!entry.scalar.contains("-----BEGIN CERTIFICATE-----")) {
      return entry.error("ca must be a certificate in PEM form");
    }
    credentials.ca = entry.scalar;
  } else {
    if (!model::is_visible_ascii(entry.scalar)) {
      return entry.error("key must be ASCII with no spaces");
    }
    credentials.key = entry.scalar;
  }
  return {};
}

// Turns NAME_file into NAME, with the text of that file.
Status inline_file(Yaml& root, const std::string& name, const std::filesystem::path& folder) {
  const auto entry = std::ranges::find(root.children, name + "_file", &Yaml::key);
  if (entry == root.children.end()) return {};
  if (root.find(name) != nullptr) return entry->error(fmt::format("give {0} or {0}_file, not both", name));
  WILCO_TRY(entry->text());
  const auto text = read_small_file(folder / entry->scalar);
  if (!text.ok()) return entry->error(text.error().message);
  entry->key = name;
  entry->scalar = model::trimmed(*text);
  std::erase(entry->scalar, '\r');
  return {};
}

}  // namespace

Result<Credentials> read_credentials(const Yaml& root) {
  if (root.kind != Yaml::Kind::kMapping) return root.error("credentials need the keys address, ca and key");
  Credentials credentials;
  for (const Yaml& entry : root.children) WILCO_TRY(read_credentials_key(entry, credentials));
  if (credentials.addresses.empty()) return root.error("address is required");
  if (credentials.key.empty()) return root.error("key is required");
  return credentials;
}

Result<Credentials> load_credentials(const std::filesystem::path& path) {
  auto root = load_yaml(path);
  WILCO_TRY(root);
  for (const char* name : {"ca", "key"}) WILCO_TRY(inline_file(*root, name, path.parent_path()));
  return read_credentials(*root);
}

std::string to_yaml(const Credentials& credentials) {
  YAML::Node addresses;
  for (const model::Address& address : credentials.addresses) addresses.push_back(model::to_string(address));
  YAML::Emitter out;
  out << YAML::BeginMap << "address" << (addresses.size() == 1 ? addresses[0] : addresses);
  out << "key" << credentials.key;
  if (!credentials.ca.empty()) out << "ca" << YAML::Literal << credentials.ca;
  out << YAML::EndMap;
  const std::string text = out.c_str();
  return text.ends_with('\n') ? text : text + '\n';
}

}  // namespace wilco::config
