#include "services/relay/core/fan_out.h"

#include <cmath>

#include "libs/model/text.h"

namespace wilco::relay {
namespace {

constexpr int kFrameBurst = 25;
// A listener who misses them all asks.
constexpr std::uint32_t kIntroductions = 2;
constexpr std::uint32_t kRecordsPerBearing = 5;

Drop drop_reason(model::Floor floor) {
  switch (floor) {
    case model::Floor::kMuted:
      return Drop::kMuted;
    case model::Floor::kNotMember:
      return Drop::kNotMember;
    case model::Floor::kNotAllowed:
      return Drop::kNotAllowed;
    case model::Floor::kVoiceOff:
      return Drop::kVoiceOff;
    default:
      return Drop::kBusy;
  }
}

bool is_after(std::uint16_t sequence, std::uint16_t other) {
  return static_cast<std::int16_t>(sequence - other) > 0;
}

// Each listener has its own run of handles, so that gaps in it cannot tell of talk that it does not hear.
std::uint16_t next_handle(Connection& connection, const routing::Member& listener) {
  for (int tries = 0; tries < wire::kHandleMask; ++tries) {
    connection.last_handle = connection.last_handle % wire::kHandleMask + 1;
    if (std::ranges::count(listener.hearings, connection.last_handle, &routing::Hearing::handle) == 0) break;
  }
  return connection.last_handle;
}

bool needs_bearings(const routing::Transmission& transmission) {
  const model::Net* net = transmission.net;
  return net != nullptr && (net->positional || net->profile.signal_fade);
}

wire::Bearing bearing_of(const routing::Hearing& hearing, const routing::Member& listener) {
  wire::Bearing bearing{wire::Handle{hearing.handle}};
  const auto& from = hearing.transmission->talker->session.coordinates;
  const auto& to = listener.session.coordinates;
  if (!from || !to) return bearing;
  const model::Net& net = *hearing.transmission->net;
  const model::Vec3 offset = *from - *to;
  const double share = std::sqrt(offset.length_squared()) / net.range_m;
  bearing.distance = static_cast<std::uint8_t>(std::lround(std::min(share, 1.0) * wire::Bearing::kAtRange));
  if (net.positional && share <= 1) {
    bearing = {bearing.handle,
               bearing.distance,
               true,
               static_cast<float>(offset.x),
               static_cast<float>(offset.y),
               static_cast<float>(offset.z)};
  }
  return bearing;
}

}  // namespace

std::size_t FanOut::deliver(routing::Transmission& transmission, auto&& add_record) {
  std::uint8_t worst_loss = 0;
  const bool has_bearings = needs_bearings(transmission);
  const std::size_t listeners = room_.routing().for_each_listener(
      transmission, now_,
      [](const routing::Member& listener) { connection_of(listener).bundle.prefetch_end(); },
      [&](routing::Member& listener, routing::Hearing& hearing) {
        Connection& connection = connection_of(listener);
        if (hearing.records_sent < kIntroductions || has_bearings) add_context(connection, listener, hearing);
        ++hearing.records_sent;
        add_record(connection, wire::Handle{hearing.handle});
        context_.bundler.send_voice(connection, listener, &transmission, now_);
        worst_loss = std::max(worst_loss, connection.downlink_loss_percent);
      });
  if (listeners > 0) {
    talker_.listener_loss_percent =
        static_cast<std::uint8_t>(100 - (100 - worst_loss) * (100 - talker_.cipher.loss_percent()) / 100);
  }
  return listeners;
}

void FanOut::operator()(const wire::Voice& voice) {
  Counters& counters = context_.counters;
  if (!wire::is_frame_size(voice.payload.bytes.size())) return counters.drop(Drop::kMalformed);
  counters.frames_in.add();
  routing::Transmission* transmission = admit(voice.talk);
  if (transmission == nullptr) return;
  if (transmission->floor != model::Floor::kGranted) return counters.drop(drop_reason(transmission->floor));

  if (!transmission->over) transmission->due_at = now_ + model::kTick;
  const std::size_t listeners = deliver(*transmission, [&](Connection& listener, wire::Handle handle) {
    context_.bundler.add_frame(listener, {handle, voice.talk.sequence, voice.resumes, voice.payload.bytes},
                               now_);
  });
  counters.fan_out.observe(static_cast<std::int64_t>(listeners));
}

void FanOut::operator()(const wire::Silence& silence) {
  routing::Transmission* transmission = admit(silence.talk);
  if (transmission == nullptr) return;
  transmission->due_at = kNever;
  deliver(*transmission, [&](Connection& listener, wire::Handle handle) {
    context_.bundler.add(listener, wire::Quiet{handle, silence.first, silence.talk.sequence}, now_);
  });
}

void FanOut::operator()(const wire::Over& over) {
  // One that overtook all its frames is left to its repeats.
  routing::Transmission* transmission = find(over.talk.transmission);
  if (transmission == nullptr) return;
  tell_standing(*transmission, over.talk);
  if (transmission->over) return;
  transmission->next_sequence = over.talk.sequence;
  talker_.newest_transmission = transmission->id;
  talker_.newest_is_over = true;
  room_.routing().release(*transmission, now_);
}

void FanOut::operator()(const wire::Who& who) {
  const auto& hearings = seat_.member.hearings;
  const auto hearing =
      std::ranges::find(hearings, static_cast<std::uint16_t>(who.handle), &routing::Hearing::handle);
  if (hearing == hearings.end() || !talker_.packets.take(packet_rate(context_.settings), now_)) return;
  introduce(talker_, *hearing);
  context_.bundler.send_soon(talker_, now_);
}

routing::Transmission* FanOut::find(model::TransmissionId id) const {
  for (routing::Transmission* transmission : {seat_.member.latest, seat_.member.previous}) {
    if (transmission != nullptr && transmission->id == id) return transmission;
  }
  return nullptr;
}

// The transmission that a frame or a mark belongs to. Null, and counted, if it is to go no further.
routing::Transmission* FanOut::admit(const wire::Talk& talk) {
  const auto refuse = [&](Drop reason) {
    context_.counters.drop(reason);
    return nullptr;
  };
  if (!seat_.frames.take(Rate::per_second(context_.settings.frame_rate_limit, kFrameBurst), now_)) {
    return refuse(Drop::kRateLimited);
  }
  if (!room_.may_forward(now_)) return refuse(Drop::kStaleRoom);
  routing::Transmission* transmission = find(talk.transmission);
  if (transmission == nullptr) transmission = start(talk);
  if (transmission == nullptr) return refuse(Drop::kLate);

  const auto next = static_cast<std::uint16_t>(talk.sequence + 1);
  if (transmission->over)
    return is_after(next, transmission->next_sequence) ? refuse(Drop::kLate) : transmission;
  if (is_after(next, transmission->next_sequence)) transmission->next_sequence = next;
  transmission->heard_at = now_;
  tell_standing(*transmission, talk);
  return transmission;
}

routing::Transmission* FanOut::start(const wire::Talk& talk) {
  if (const auto newest = talker_.newest_transmission) {
    const auto ahead = static_cast<std::int32_t>(static_cast<std::uint32_t>(talk.transmission) -
                                                 static_cast<std::uint32_t>(*newest));
    if (ahead < 0 || (ahead == 0 && talker_.newest_is_over)) return nullptr;
  }
  talker_.newest_transmission = talk.transmission;
  talker_.newest_is_over = false;
  const bool is_incumbent = talk.had_floor && room_.has_just_arrived(now_);
  routing::Transmission& transmission =
      room_.routing().key(seat_.member, talk.transmission, talk.net, is_incumbent, now_);
  transmission.next_sequence = talk.sequence;
  if (talk.text.size() <= model::kMaxSubtitleBytes && model::is_utf8(talk.text))
    transmission.text = talk.text;
  return &transmission;
}

void FanOut::tell_standing(const routing::Transmission& transmission, const wire::Talk& talk) {
  if (talk.floor_seen == transmission.floor) return;
  context_.bundler.add(talker_, wire::Standing{transmission.id, transmission.floor}, now_);
  context_.bundler.send_reply(talker_, now_);
}

void FanOut::introduce(Connection& listener, const routing::Hearing& hearing) {
  const routing::Transmission& transmission = *hearing.transmission;
  const model::Session& session = transmission.talker->session;
  context_.bundler.add(
      listener,
      wire::Speaker{wire::Handle{hearing.handle}, model::talker_id(session.id), transmission.id,
                    transmission.net_key, session.player, session.callsign, transmission.text},
      now_);
}

// Who is speaking and from where, when the listener needs telling.
void FanOut::add_context(Connection& connection, const routing::Member& listener, routing::Hearing& hearing) {
  const std::uint32_t earlier = hearing.records_sent;
  if (earlier == 0) hearing.handle = next_handle(connection, listener);
  const bool introduces = earlier < kIntroductions;
  if (introduces) introduce(connection, hearing);
  if (needs_bearings(*hearing.transmission) && (introduces || earlier % kRecordsPerBearing == 0)) {
    context_.bundler.add(connection, bearing_of(hearing, listener), now_);
  }
}

}  // namespace wilco::relay
