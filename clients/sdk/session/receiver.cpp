#include "clients/sdk/session/receiver.h"

#include <fmt/format.h>

#include <utility>

namespace wilco::sdk {
namespace {

constexpr Duration kPullPatience = std::chrono::milliseconds(400);

float volume_of(const std::map<std::string, float, std::less<>>& volumes, std::string_view id) {
  const auto found = volumes.find(id);
  return found != volumes.end() ? found->second : 1;
}

std::string subtitle_of(const Talker& talker, std::string_view net_name) {
  if (talker.text.empty()) return fmt::format("[{}] {}…", net_name, talker.callsign);
  return fmt::format("[{}] {}: {}", net_name, talker.callsign, talker.text);
}

}  // namespace

void Receiver::set_nets(RoomSerial room, std::shared_ptr<const wire::Briefing> briefing) {
  briefings_[room] = std::move(briefing);
  restyle();
}

void Receiver::forget_nets(RoomSerial room) { briefings_.erase(room); }

const wire::NetInfo* Receiver::net_of(const Incoming& heard) const {
  for (const auto& [room, briefing] : briefings_) {
    if (heard.room.value_or(room) != room) continue;
    if (const wire::NetInfo* net = find_net(briefing->nets, heard.net_key)) return net;
  }
  return nullptr;
}

TransmissionId Receiver::start(RoomSerial room, const link::Speaker& speaker, Time now) {
  return open(room, speaker, {}, now);
}

TransmissionId Receiver::start_local(const link::Speaker& speaker, std::string_view net_id, Time now) {
  return open(std::nullopt, speaker, net_id, now);
}

TransmissionId Receiver::open(std::optional<RoomSerial> room, const link::Speaker& speaker,
                              std::string_view net_id, Time now) {
  const TransmissionId id{++started_};
  Incoming heard{{.transmission = id,
                  .net = std::string(net_id),
                  .player = std::string(speaker.player),
                  .callsign = std::string(speaker.callsign),
                  .text = std::string(speaker.text),
                  .local = !room},
                 speaker.talker,
                 room,
                 speaker.net};
  const wire::NetInfo* net = net_of(heard);
  if (net != nullptr) {
    heard.net = *net;
    heard.talker.net = net->id;
  }
  if (settings_.subtitles)
    heard.talker.subtitle = subtitle_of(heard.talker, net != nullptr ? net->name : net_id);
  send(id, VoiceMessage::Open{heard.talker_id, style_of(heard)}, now);
  events_.emplace_back(TransmissionStarted{heard.talker});
  on_air_.emplace(id, std::move(heard));
  return id;
}

void Receiver::frame(TransmissionId id, const link::Frame& frame, Time now) {
  if (frame.payload.size() > model::kMaxFrameBytes) return;
  VoiceMessage::EncodedFrame message{frame.tick, frame.resumes,
                                     static_cast<std::uint16_t>(frame.payload.size())};
  std::ranges::copy(frame.payload, message.bytes.begin());
  send(id, message, now);
}

void Receiver::quiet(TransmissionId id, std::int64_t first, std::int64_t last, Time now) {
  send(id, VoiceMessage::QuietTicks{first, last}, now);
}

void Receiver::bearing(TransmissionId id, const link::Bearing& bearing) {
  const auto found = on_air_.find(id);
  if (found == on_air_.end()) return;
  found->second.bearing = bearing;
  send(id, style_of(found->second));
}

void Receiver::end(TransmissionId id, std::int64_t end, Time now) {
  const auto found = on_air_.find(id);
  if (found == on_air_.end()) return;
  send(id, VoiceMessage::EndTick{end}, now);
  events_.emplace_back(TransmissionEnded{std::move(on_air_.extract(found).mapped().talker)});
}

void Receiver::set_signal(const std::string& player, TalkerSignal signal) {
  if (signal.quality == 1 && signal.occlusion == 0) {
    signals_.erase(player);
  } else {
    signals_[player] = signal;
  }
  for (const auto& [id, heard] : on_air_) {
    if (heard.talker.player == player) send(id, style_of(heard));
  }
}

void Receiver::restyle() {
  for (auto& [id, heard] : on_air_) {
    // The last words on a net that has just gone sound as the first did.
    if (const wire::NetInfo* net = net_of(heard)) heard.net = *net;
    send(id, style_of(heard));
  }
}

void Receiver::list_on_air(std::vector<Talker>& talkers) const {
  talkers.resize(on_air_.size());
  for (auto next = talkers.begin(); const auto& [id, heard] : on_air_) *next++ = heard.talker;
}

VoiceStyle Receiver::style_of(const Incoming& heard) const {
  const wire::NetInfo& net = heard.net;
  const auto signal = signals_.find(heard.talker.player);

  VoiceStyle style{.reception = {net.profile}};
  style.reception.profile.radio_effect = net.profile.radio_effect && settings_.radio_effect;
  if (signal != signals_.end()) {
    style.reception.quality = signal->second.quality;
    style.reception.occlusion = signal->second.occlusion;
  }
  const bool audible = heard.talker.local || (settings_.enabled && settings_.layers.voice);
  style.route.gain = audible ? net.profile.gain * volume_of(settings_.net_volume, heard.talker.net) *
                                   volume_of(settings_.player_volume, heard.talker.player)
                             : 0;

  const link::Bearing bearing = heard.bearing.value_or(link::Bearing{});
  if (bearing.distance && net.profile.signal_fade)
    style.reception.quality *= mix::signal_quality(*bearing.distance);
  if (bearing.distance && net.positional) {
    style.route.place = {bearing.offset.value_or(model::Vec3{}), *bearing.distance};
    style.has_offset = bearing.offset.has_value();
  } else if (net.positional && net.kind == model::NetKind::kProximity && !heard.talker.local &&
             !heard.bearing) {
    style.route.place = {{}, 1};  // Or a far talker would click at full volume until its bearing came.
  }
  return style;
}

void Receiver::send(TransmissionId id, const VoiceMessage::Body& body, Time arrival) {
  if (stalled_) {
    if (exchange_.played.end() == pulled_) return;
    stalled_ = false;
    for (const auto& [open_id, heard] : on_air_) {
      if (!enqueue(open_id, VoiceMessage::Open{heard.talker_id, style_of(heard)}, arrival)) return;
    }
  }
  queued_ = enqueue(id, body, arrival);
}

bool Receiver::enqueue(TransmissionId id, const VoiceMessage::Body& body, Time arrival) {
  if (!exchange_.voice.try_enqueue({id, exchange_.generation, arrival, body})) stall();
  return !stalled_;
}

Time Receiver::poll(Time now) {
  if (std::exchange(queued_, false) && check_at_ == kNever) watch_pulls(now);
  if (now < check_at_) return check_at_;
  check_at_ = kNever;
  if (exchange_.played.end() == pulled_) {
    stall();
  } else if (exchange_.voice.size_approx() > 0) {
    watch_pulls(now);
  }
  return check_at_;
}

void Receiver::watch_pulls(Time now) {
  pulled_ = exchange_.played.end();
  check_at_ = now + kPullPatience + dsp::to_duration(exchange_.pull_size);
}

void Receiver::stall() {
  queued_ = false;
  stalled_ = true;
  pulled_ = exchange_.played.end();
  check_at_ = kNever;
  ++exchange_.generation;
}

}  // namespace wilco::sdk
