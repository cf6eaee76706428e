#include "clients/sdk/session/views.h"

namespace wilco::sdk {
namespace {

static_assert(static_cast<int>(NetKind::kPrivate) == static_cast<int>(model::NetKind::kPrivate));

std::string why_off(VoiceState state) {
  switch (state) {
    case VoiceState::kDisabled:
      return "voice is switched off in the settings";
    case VoiceState::kNotJoined:
      return "not in a room";
    case VoiceState::kConnecting:
      return "connecting";
    case VoiceState::kReconnecting:
      return "the relay is not answering; reconnecting";
    case VoiceState::kOffOnServer:
      return "voice is switched off on the server";
    default:
      return "";
  }
}

}  // namespace

Hud make_hud(SessionState state, const Settings& settings, const PlayerControls& controls,
             const Exchange& exchange) {
  RoomStatus& room = state.room;
  const wire::Briefing& briefing = *room.briefing;
  Hud hud{.state = room.connection,
          .selected_net = room.defaults.selected(controls.chosen_net),
          .secondary_net = room.defaults.secondary(settings.secondary_net),
          .transmitting_on = std::move(room.transmitting_on),
          .refusal = room.refusal,
          .muted = briefing.muted,
          .on_air = std::move(state.on_air),
          .player = briefing.player,
          .callsign = briefing.callsign};
  if (hud.state == VoiceState::kOn && !briefing.voice_enabled) hud.state = VoiceState::kOffOnServer;
  if (!settings.enabled) hud.state = VoiceState::kDisabled;
  hud.message = hud.state == VoiceState::kDisconnected ? room.message : why_off(hud.state);
  const wire::NetInfo* net = find_net(briefing.nets, hud.selected_net);
  hud.selected_net_name = net != nullptr ? net->name : hud.selected_net;
  if (exchange.capturing) hud.mic_level = std::min(1.0F, exchange.mic_level * settings.mic_gain);
  return hud;
}

std::vector<Net> to_public(NetList nets) {
  std::vector<Net> shown;
  shown.reserve(nets.size());
  for (const wire::NetInfo& net : nets) {
    shown.push_back({net.id, net.name, static_cast<NetKind>(net.kind), net.is_default, net.can_transmit,
                     net.positional, net.range_m});
  }
  return shown;
}

Stats with_playout(Stats stats, const Exchange& exchange) {
  using Outcome = playout::PlayoutObserver::Outcome;
  const auto count = [&](Outcome outcome) {
    return exchange.outcomes.at(static_cast<std::size_t>(outcome)).load();
  };
  stats.frames_recovered = count(Outcome::kRecovered);
  stats.frames_concealed = count(Outcome::kConcealed) + stats.frames_recovered;
  stats.frames_dropped = count(Outcome::kDropped);
  stats.limiter_gain = exchange.limiter_gain;
  return stats;
}

}  // namespace wilco::sdk
