#include "libs/config/net_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <map>
#include <utility>

#include "libs/model/limits.h"
#include "libs/model/text.h"

namespace wilco::config {
namespace {

using model::Net;

template <typename Field, typename Value>
Status assign(Field& field, Result<Value> value) {
  WILCO_TRY(value);
  field = static_cast<Field>(*std::move(value));
  return {};
}

Result<double> whole_number(const Yaml& entry, double most) {
  auto value = entry.number();
  if (!value.ok() || (*value >= 0 && *value <= most && *value == std::floor(*value))) return value;
  return entry.error(
      fmt::format("{} must be a whole number from 0 to {}, not {}", entry.key, most, entry.scalar));
}

// Past a float's range the conversion is undefined; any such value is then refused as out of range.
Result<double> small_number(const Yaml& entry) {
  const auto value = entry.number();
  return value.ok() ? std::clamp(*value, -1e30, 1e30) : value;
}

template <typename Enum>
Result<Enum> named(const Yaml& entry, Result<Enum> (*parse)(std::string_view)) {
  WILCO_TRY(entry.text());
  const Result<Enum> value = parse(entry.scalar);
  return value.ok() ? value : entry.error(value.error().message);
}

using KeyReader = Status (*)(const Yaml&, Net&);

const std::map<std::string, KeyReader>& net_keys() {
  static const std::map<std::string, KeyReader> keys{
      {"id", [](const Yaml& y, Net& net) { return assign(net.id, y.text()); }},
      {"name", [](const Yaml& y, Net& net) { return assign(net.name, y.text()); }},
      {"kind", [](const Yaml& y, Net& net) { return assign(net.kind, named(y, model::parse_net_kind)); }},
      {"default", [](const Yaml& y, Net& net) { return assign(net.is_default, y.boolean()); }},
      {"range_m", [](const Yaml& y, Net& net) { return assign(net.range_m, y.number()); }},
      {"scope",
       [](const Yaml& y, Net& net) { return assign(net.scope, named(y, model::parse_formation_level)); }},
      {"positional", [](const Yaml& y, Net& net) { return assign(net.positional, y.boolean()); }},
      {"max_talkers",
       [](const Yaml& y, Net& net) { return assign(net.max_talkers, whole_number(y, model::kMostTalkers)); }},
      {"yield_after_s",
       [](const Yaml& y, Net& net) {
         return assign(net.yield_after_s, whole_number(y, model::kLongestYieldSeconds));
       }},
      {"members", [](const Yaml& y, Net& net) { return assign(net.members, y.texts()); }},
      {"radio_effect", [](const Yaml& y, Net& net) { return assign(net.profile.radio_effect, y.boolean()); }},
      {"gain", [](const Yaml& y, Net& net) { return assign(net.profile.gain, small_number(y)); }},
      {"band_low_hz",
       [](const Yaml& y, Net& net) { return assign(net.profile.band_low_hz, small_number(y)); }},
      {"band_high_hz",
       [](const Yaml& y, Net& net) { return assign(net.profile.band_high_hz, small_number(y)); }},
      {"drive", [](const Yaml& y, Net& net) { return assign(net.profile.drive, small_number(y)); }},
      {"hiss", [](const Yaml& y, Net& net) { return assign(net.profile.hiss, small_number(y)); }},
      {"signal_fade", [](const Yaml& y, Net& net) { return assign(net.profile.signal_fade, y.boolean()); }},
  };
  return keys;
}

Status read_net_key(const Yaml& entry, Net& net) {
  if (const auto found = net_keys().find(entry.key); found != net_keys().end())
    return found->second(entry, net);
  std::vector<std::string> known;
  for (const auto& [key, reader] : net_keys()) known.push_back(key);
  return entry.unknown_key(known);
}

Result<Net> read_net(const Yaml& item) {
  if (item.kind != Yaml::Kind::kMapping) return item.error("a net needs at least the keys id and kind");
  Net net;
  for (const Yaml& entry : item.children) WILCO_TRY(read_net_key(entry, net));
  if (item.find("kind") == nullptr) return item.error("kind is required");
  if (net.name.empty()) net.name = net.id;
  if (item.find("positional") == nullptr) net.positional = model::make_net(net.id, net.kind).positional;

  const Status status = model::validate(net);
  if (status.ok()) return net;
  const std::string& cause = status.error().message;
  const Yaml* culprit = item.find(cause.substr(0, cause.find_first_of(" :")));
  return (culprit != nullptr ? *culprit : item).error(cause);
}

}  // namespace

Result<model::NetTable> read_nets(const Yaml& list) {
  if (list.kind != Yaml::Kind::kList) return list.error("nets must be a list; write [] for none");
  model::NetTable nets;
  std::map<std::string, int> first_lines;
  bool has_default = false;
  for (const Yaml& item : list.children) {
    auto net = read_net(item);
    WILCO_TRY(net);
    const Yaml& id = *item.find("id");
    if (const auto [first, fresh] = first_lines.try_emplace(net->id, id.line); !fresh) {
      return id.error(
          fmt::format("duplicate net id {}, first on line {}", model::quoted(net->id), first->second));
    }
    if (net->is_default && std::exchange(has_default, true)) {
      return item.find("default")->error("only one net can be the default");
    }
    nets.push_back(*std::move(net));
  }
  const Status status = model::validate(nets, model::kMaxNetsOnWire);
  if (!status.ok()) return list.error(status.error().message);
  return nets;
}

Result<model::NetTable> read_net_file(const Yaml& root) {
  if (root.kind != Yaml::Kind::kMapping || root.children.empty())
    return root.error("expected a top-level nets: list");
  for (const Yaml& entry : root.children) {
    if (entry.key != "nets") return entry.unknown_key({"nets"});
  }
  return read_nets(root.children.front());
}

Result<model::NetTable> load_net_file(const std::filesystem::path& path) {
  const auto root = load_yaml(path);
  WILCO_TRY(root);
  return read_net_file(*root);
}

}  // namespace wilco::config
