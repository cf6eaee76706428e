// Events, and the state that a game shows.

#include "clients/sdk/c/handles.h"
#include "clients/sdk/c/packer.h"

using namespace wilco;
using namespace wilco::c;

static_assert(WILCO_REFUSAL_BUSY == number(sdk::Refusal::kBusy));
static_assert(WILCO_REFUSAL_VOICE_OFF == number(sdk::Refusal::kVoiceOff));
static_assert(WILCO_DISCONNECT_UNREACHABLE == number(sdk::DisconnectReason::kUnreachable));
static_assert(WILCO_SPEECH_CANCELLED == number(sdk::SpeechOutcome::kCancelled));
static_assert(WILCO_VOICE_OFF_ON_SERVER == number(sdk::VoiceState::kOffOnServer));
static_assert(WILCO_NET_PRIVATE == number(sdk::NetKind::kPrivate));

namespace {

wilco_refusal refusal_number(std::optional<sdk::Refusal> refusal) {
  return refusal ? number(*refusal) : WILCO_REFUSAL_NONE;
}

wilco_talker pack_talker(Packer& packer, const sdk::Talker& talker) {
  return {.transmission = static_cast<std::uint64_t>(talker.transmission),
          .net = packer.text(talker.net),
          .player = packer.text(talker.player),
          .callsign = packer.text(talker.callsign),
          .text = packer.text(talker.text),
          .subtitle = packer.text(talker.subtitle),
          .local = talker.local};
}

struct EventFiller {
  Packer& packer;
  wilco_event& out;

  wilco_event_type operator()(const sdk::Connected& event) {
    out.relay = packer.text(event.relay);
    return WILCO_EVENT_CONNECTED;
  }
  wilco_event_type operator()(const sdk::Reconnecting& /*event*/) { return WILCO_EVENT_RECONNECTING; }
  wilco_event_type operator()(const sdk::Disconnected& event) {
    out.reason = number(event.reason);
    out.message = packer.text(event.message);
    return WILCO_EVENT_DISCONNECTED;
  }
  wilco_event_type operator()(const sdk::NetsChanged& /*event*/) { return WILCO_EVENT_NETS_CHANGED; }
  wilco_event_type operator()(const sdk::TransmissionStarted& event) {
    out.talker = pack_talker(packer, event.talker);
    return WILCO_EVENT_TRANSMISSION_STARTED;
  }
  wilco_event_type operator()(const sdk::TransmissionEnded& event) {
    out.talker = pack_talker(packer, event.talker);
    return WILCO_EVENT_TRANSMISSION_ENDED;
  }
  wilco_event_type operator()(const sdk::Granted& event) {
    out.net = packer.text(event.net);
    return WILCO_EVENT_GRANTED;
  }
  wilco_event_type operator()(const sdk::Refused& event) {
    out.net = packer.text(event.net);
    out.refusal = number(event.reason);
    return WILCO_EVENT_REFUSED;
  }
  wilco_event_type operator()(const sdk::SpeechEnded& event) {
    out.speech = static_cast<std::uint64_t>(event.speech);
    out.outcome = number(event.outcome);
    out.refusal = refusal_number(event.refusal);
    out.unknown_net = event.unknown_net;
    return WILCO_EVENT_SPEECH_ENDED;
  }
};

const wilco_event* pack_event(const std::optional<sdk::Event>& event) {
  if (!event) return nullptr;
  return Packer::pack([&](Packer& packer) {
    wilco_event out{.relay = "", .message = "", .net = "", .talker = {0, "", "", "", "", "", 0}};
    out.type = std::visit(EventFiller{packer, out}, *event);
    return out;
  });
}

// Each name is a whole literal, and so ends in NUL.
template <typename Enum>
const char* name_in(std::int32_t value, std::int32_t first, std::int32_t last) {
  return value >= first && value <= last ? sdk::to_string(static_cast<Enum>(value)).data() : "unknown";
}

}  // namespace

const char* wilco_refusal_name(wilco_refusal refusal) {
  if (refusal == WILCO_REFUSAL_NONE) return "none";
  return name_in<sdk::Refusal>(refusal, WILCO_REFUSAL_BUSY, WILCO_REFUSAL_VOICE_OFF);
}

const char* wilco_disconnect_reason_name(wilco_disconnect_reason reason) {
  return name_in<sdk::DisconnectReason>(reason, WILCO_DISCONNECT_LEFT, WILCO_DISCONNECT_UNREACHABLE);
}

const char* wilco_speech_outcome_name(wilco_speech_outcome outcome) {
  return name_in<sdk::SpeechOutcome>(outcome, WILCO_SPEECH_SAID, WILCO_SPEECH_CANCELLED);
}

const wilco_event* wilco_client_poll_event(wilco_client* client) {
  return guarded_copy([&] { return pack_event(client_of(client).poll_event()); });
}

const wilco_event* wilco_client_wait_event(wilco_client* client, int32_t timeout_ms) {
  const auto timeout =
      timeout_ms < 0 ? std::chrono::milliseconds::max() : std::chrono::milliseconds(timeout_ms);
  return guarded_copy([&] { return pack_event(client_of(client).wait_event(timeout)); });
}

const wilco_hud* wilco_client_hud(const wilco_client* client) {
  return guarded_copy([&] {
    const sdk::Hud hud = client_of(client).hud();
    return Packer::pack([&](Packer& packer) {
      const auto convert = [&](const sdk::Talker& talker) { return pack_talker(packer, talker); };
      return wilco_hud{.message = packer.text(hud.message),
                       .selected_net = packer.text(hud.selected_net),
                       .selected_net_name = packer.text(hud.selected_net_name),
                       .secondary_net = packer.text(hud.secondary_net),
                       .transmitting_on = packer.text(hud.transmitting_on),
                       .on_air = packer.array(hud.on_air, convert),
                       .on_air_count = hud.on_air.size(),
                       .state = number(hud.state),
                       .refusal = refusal_number(hud.refusal),
                       .transmitting = hud.transmitting(),
                       .muted = hud.muted,
                       .mic_level = hud.mic_level,
                       .player = packer.text(hud.player),
                       .callsign = packer.text(hud.callsign)};
    });
  });
}

const wilco_net_list* wilco_client_nets(const wilco_client* client) {
  return guarded_copy([&] {
    const std::vector<sdk::Net> nets = client_of(client).nets();
    return Packer::pack([&](Packer& packer) {
      const auto convert = [&](const sdk::Net& net) {
        return wilco_net{.id = packer.text(net.id),
                         .name = packer.text(net.name),
                         .kind = number(net.kind),
                         .is_default = net.is_default,
                         .can_transmit = net.can_transmit,
                         .positional = net.positional,
                         .range_m = net.range_m};
      };
      return wilco_net_list{packer.array(nets, convert), nets.size()};
    });
  });
}

wilco_result wilco_client_stats(const wilco_client* client, wilco_stats* stats) {
  return guarded([&] {
    const sdk::Stats now = client_of(client).stats();
    need(stats, "the place for the stats") = {.frames_sent = now.frames_sent,
                                              .frames_received = now.frames_received,
                                              .frames_concealed = now.frames_concealed,
                                              .frames_recovered = now.frames_recovered,
                                              .frames_dropped = now.frames_dropped,
                                              .events_dropped = now.events_dropped,
                                              .round_trip_us = now.round_trip.count(),
                                              .downlink_loss_percent = now.downlink_loss_percent,
                                              .listener_loss_percent = now.listener_loss_percent,
                                              .limiter_gain = now.limiter_gain};
  });
}
