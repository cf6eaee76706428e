#pragma once

// Which net each key speaks on. An id that the player chose stands even if the net is gone, so that speech is
// refused and never sent somewhere else.

#include <algorithm>
#include <span>

#include "libs/wire/messages.h"

namespace wilco::sdk {

using NetList = std::span<const wire::NetInfo>;

inline const wire::NetInfo* find_net(NetList nets, std::string_view id) {
  const auto found = std::ranges::find(nets, id, &wire::NetInfo::id);
  return found != nets.end() ? &*found : nullptr;
}

inline const wire::NetInfo* find_net(NetList nets, model::NetKey key) {
  const auto found = std::ranges::find(nets, key, [](const auto& net) { return model::net_key(net.id); });
  return found != nets.end() ? &*found : nullptr;
}

inline std::string selected_net(NetList nets, const std::string& chosen) {
  const auto found = std::ranges::find(nets, true, &wire::NetInfo::is_default);
  return chosen.empty() && found != nets.end() ? found->id : chosen;
}

inline std::string secondary_net(NetList nets, const std::string& chosen) {
  const auto found = std::ranges::find(nets, model::NetKind::kFlight, &wire::NetInfo::kind);
  return chosen.empty() && found != nets.end() ? found->id : chosen;
}

// The one after the selected net that the player can transmit on. With none, the choice stays.
inline std::string next_net(NetList nets, const std::string& chosen) {
  const wire::NetInfo* current = find_net(nets, selected_net(nets, chosen));
  const std::size_t first = current != nullptr ? current - nets.data() + 1 : 0;
  for (std::size_t i = first; i < first + nets.size(); ++i) {
    if (nets[i % nets.size()].can_transmit) return nets[i % nets.size()].id;
  }
  return chosen;
}

}  // namespace wilco::sdk
