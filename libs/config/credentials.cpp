#include "libs/config/credentials.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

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
  if (entry.key != "ca" && entry.key != "key") return entry.unknown_key({"address", "ca", "key"});
  WILCO_TRY(entry.text());
  if (entry.key == "ca") {
    if (entry.scalar.find("-----BEGIN CERTIFICATE-----") == std::string::npos) {
      return entry.error("ca must be a certificate in PEM form");
    }
    credentials.ca = entry.scalar;
  } else {
    if (!std::ranges::all_of(entry.scalar, [](char c) { return c > ' ' && c <= '~'; })) {
      return entry.error("key must be ASCII with no spaces");
    }
    credentials.key = entry.scalar;
  }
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
  const auto root = load_yaml(path);
  WILCO_TRY(root);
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
