#include "services/relay/core/outgoing_stream.h"

#include <cmath>

#include "libs/model/text.h"

namespace wilco::relay {
namespace {

// A listener who misses them all asks.
constexpr std::uint32_t kIntroductions = 2;
constexpr std::uint32_t kRecordsPerBearing = 5;
// A busy worker's listeners do not fit in the cache, and waiting for each in turn would be most of the work.
constexpr std::size_t kPrefetchAhead = 6;

}  // namespace

OutgoingStream::OutgoingStream(Bundler& bundler, const routing::Member& talker, const wire::Talk& first,
                               std::pmr::memory_resource* memory)
    : bundler_(bundler),
      talker_(talker),
      id_(first.transmission),
      net_(first.net),
      text_(memory),
      next_sequence_(first.sequence),
      recipients_(memory),
      frames_(memory) {
  if (first.text.size() <= model::kMaxSubtitleBytes && model::is_utf8(first.text)) text_ = first.text;
}

OutgoingStream::~OutgoingStream() { forget_all(); }

void OutgoingStream::follow_rules(const model::Net& net) {
  is_proximity_ = net.kind == model::NetKind::kProximity;
  is_positional_ = net.positional;
  has_bearings_ = net.positional || net.profile.signal_fade;
  range_m_ = net.range_m;
  for (Recipient& recipient : recipients_) recipient.is_teammate = is_teammate(recipient.listener->member());
}

// Players with no team may be each other's enemies, so on a proximity net they are not teammates.
bool OutgoingStream::is_teammate(const routing::Member& listener) const {
  return listener.team == talker_.team && !listener.session.monitor &&
         (talker_.team != routing::NameHash{} || !is_proximity_);
}

void OutgoingStream::add(Subscriber& listener) {
  const wire::Handle handle = listener.attach(*this, static_cast<std::uint32_t>(recipients_.size()));
  recipients_.push_back({&listener, handle, is_teammate(listener.member())});
}

void OutgoingStream::forget(Subscriber& listener) {
  const std::uint32_t position = listener.reception_of(*this).position;
  recipients_[position] = recipients_.back();
  recipients_[position].listener->reception_of(*this).position = position;
  recipients_.pop_back();
  listener.detach(*this);
}

void OutgoingStream::forget_all() {
  for (const Recipient& recipient : recipients_) recipient.listener->detach(*this);
  recipients_.clear();
}

void OutgoingStream::cut_off(Subscriber& listener, Time now) {
  if (!is_over_) send_end(recipients_[listener.reception_of(*this).position], now);
  forget(listener);
}

void OutgoingStream::cut_off_all(Time now) {
  due_at_ = kNever;
  for (const Recipient& recipient : recipients_) send_end(recipient, now);
  forget_all();
}

void OutgoingStream::finish(std::uint16_t end, Time now) {
  is_over_ = true;
  next_sequence_ = end;
  heard_at_ = now;
  due_at_ = kNever;
  for (const Recipient& recipient : recipients_) send_end(recipient, now);
}

void OutgoingStream::send_end(const Recipient& recipient, Time now) {
  Bundler::add_end(recipient.listener->downlink(), {recipient.handle, next_sequence_, !is_over_});
  recipient.listener->queue_voice(bundler_, *this, now);
}

bool OutgoingStream::includes(std::uint16_t sequence) const {
  return static_cast<std::int16_t>(sequence + 1 - next_sequence_) <= 0;
}

void OutgoingStream::advance(std::uint16_t sequence, Time now) {
  if (!includes(sequence)) next_sequence_ = static_cast<std::uint16_t>(sequence + 1);
  heard_at_ = now;
}

void OutgoingStream::fan_out(Time now, auto&& add_record) {
  const std::span<Recipient> all = recipients_;
  for (const Recipient& recipient : all.first(std::min(all.size(), 2 * kPrefetchAhead)))
    recipient.listener->prefetch_self();
  std::uint8_t worst_loss = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i + 2 * kPrefetchAhead < all.size()) all[i + 2 * kPrefetchAhead].listener->prefetch_self();
    if (i + kPrefetchAhead < all.size()) all[i + kPrefetchAhead].listener->prefetch_parts();
    Recipient& recipient = all[i];
    Subscriber& listener = *recipient.listener;
    if (recipient.records_sent < kIntroductions || has_bearings_) add_context(recipient, now);
    ++recipient.records_sent;
    add_record(listener.downlink(), recipient.handle);
    listener.queue_voice(bundler_, *this, now);
    if (recipient.is_teammate) worst_loss = std::max(worst_loss, listener.loss_percent());
  }
  teammate_loss_percent_ = worst_loss;
}

void OutgoingStream::forward(const wire::Voice& voice, Time now) {
  if (!is_over_) due_at_ = now + model::kTick;
  const SharedFrame& frame = frames_.push({{}, voice.talk.sequence, voice.resumes, voice.payload.bytes});
  fan_out(now,
          [&](Downlink& downlink, wire::Handle handle) { bundler_.add_frame(downlink, frame, handle, now); });
}

void OutgoingStream::forward(const wire::Silence& silence, Time now) {
  due_at_ = kNever;
  fan_out(now, [&](Downlink& downlink, wire::Handle handle) {
    bundler_.add(downlink, wire::Quiet{handle, silence.first, silence.talk.sequence}, now);
  });
}

// Who is speaking and from where, when the listener needs telling.
void OutgoingStream::add_context(const Recipient& recipient, Time now) {
  const bool introduces = recipient.records_sent < kIntroductions;
  if (introduces) introduce(recipient, now);
  if (has_bearings_ && (introduces || recipient.records_sent % kRecordsPerBearing == 0))
    bundler_.add(recipient.listener->downlink(), bearing_for(recipient), now);
}

void OutgoingStream::introduce_to(Subscriber& listener, Time now) {
  introduce(recipients_[listener.reception_of(*this).position], now);
  bundler_.queue_ready(listener.downlink(), now);
}

void OutgoingStream::introduce(const Recipient& recipient, Time now) {
  const model::Session& session = talker_.session;
  bundler_.add(recipient.listener->downlink(),
               wire::SpeakerRecord{recipient.handle, model::talker_id(session.id), id_, net_, session.player,
                                   session.callsign, text_},
               now);
}

wire::BearingRecord OutgoingStream::bearing_for(const Recipient& recipient) const {
  const auto& from = talker_.session.coordinates;
  const auto& to = recipient.listener->member().session.coordinates;
  if (!from || !to) return {recipient.handle};
  const model::Vec3 offset = *from - *to;
  const double share = std::sqrt(offset.length_squared()) / range_m_;
  const auto distance =
      static_cast<std::uint8_t>(std::lround(std::min(share, 1.0) * wire::BearingRecord::kAtRange));
  if (!is_positional_ || share > 1) return {recipient.handle, distance};
  return {recipient.handle,
          distance,
          true,
          static_cast<float>(offset.x),
          static_cast<float>(offset.y),
          static_cast<float>(offset.z)};
}

}  // namespace wilco::relay
