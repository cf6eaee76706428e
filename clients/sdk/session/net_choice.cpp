#include "clients/sdk/session/net_choice.h"

#include <map>

namespace wilco::sdk {
namespace {

const wire::NetInfo* first_where(NetList nets, const auto& value, auto field) {
  const auto found = std::ranges::find(nets, value, field);
  return found != nets.end() ? &*found : nullptr;
}

bool reaches_everyone(model::NetKind kind) {
  return kind == model::NetKind::kGlobal || kind == model::NetKind::kAtc;
}

void follow_default(wire::NetInfo& known, const wire::NetInfo* offered, NetList nets) {
  if (offered != nullptr && (known.id.empty() || wire::adds_no_listeners(known, *offered))) known = *offered;
  if (const wire::NetInfo* same = find_net(nets, known.id)) known = *same;
}

}  // namespace

const wire::NetInfo* find_net(NetList nets, std::string_view id) {
  return first_where(nets, id, &wire::NetInfo::id);
}

const wire::NetInfo* find_net(NetList nets, model::NetKey key) {
  return first_where(nets, key, [](const wire::NetInfo& net) { return model::net_key(net.id); });
}

void DefaultNets::follow(NetList nets) {
  follow_default(primary_, first_where(nets, true, &wire::NetInfo::is_default), nets);
  follow_default(secondary_, first_where(nets, model::NetKind::kFlight, &wire::NetInfo::kind), nets);
}

NetKeys changed_audiences(NetList before, NetList after, bool team_changed) {
  std::map<std::string_view, model::NetKind> kinds;
  for (const wire::NetInfo& net : after) kinds.emplace(net.id, net.kind);
  NetKeys changed;
  for (const wire::NetInfo& net : before) {
    const auto now = kinds.find(net.id);
    const bool by_team = net.kind == model::NetKind::kTeam || net.kind == model::NetKind::kFlight;
    if (now == kinds.end() || (now->second != net.kind && !reaches_everyone(net.kind)) ||
        (team_changed && by_team)) {
      changed.insert(model::net_key(net.id));
    }
  }
  return changed;
}

const wire::NetInfo* next_net(NetList nets, const std::string& selected) {
  const wire::NetInfo* current = find_net(nets, selected);
  const std::size_t first = current != nullptr ? current - nets.data() + 1 : 0;
  for (std::size_t i = first; i < first + nets.size(); ++i) {
    if (nets[i % nets.size()].can_transmit) return &nets[i % nets.size()];
  }
  return nullptr;
}

}  // namespace wilco::sdk
