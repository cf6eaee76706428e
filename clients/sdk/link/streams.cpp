#include "clients/sdk/link/streams.h"

#include <algorithm>
#include <utility>

#include "libs/model/text.h"
#include "libs/wire/packet.h"

namespace wilco::link {
namespace {

using namespace std::chrono_literals;

// Longer than a failover, so that one does not add a squelch and a click.
constexpr Duration kStreamTimeout = 1500ms;
constexpr Duration kRememberFor = 3s;
constexpr Duration kCarriedWithin = 500ms;
constexpr Duration kWaitForSpeaker = 750ms;
constexpr Duration kSweepEvery = 250ms;
constexpr std::size_t kMaxWaiting = 128;
constexpr std::size_t kMaxRemembered = 4 * kMaxStreams;

}  // namespace

Streams::Binding* Streams::find_binding(SourceId source, wire::Handle handle) {
  const auto found = bindings_.find({source, handle});
  return found == bindings_.end() ? nullptr : &found->second;
}

Streams::Stream* Streams::find_stream(const Key& key) {
  const auto found = streams_.find(key);
  return found == streams_.end() ? nullptr : &found->second;
}

std::optional<wire::Handle> Streams::on_record(SourceId source, const wire::RawRecord& record, Time now) {
  std::optional<wire::Handle> unknown;
  const auto route = [&](const auto& item) {
    sweep_at_ = std::min(sweep_at_, now + kSweepEvery);
    Binding* binding = find_binding(source, item.handle);
    if (Stream* stream = binding != nullptr ? find_stream(binding->key) : nullptr) {
      binding->heard_at = stream->heard_at = now;
      handle(*stream, *binding, item, now);
      return;
    }
    unknown = item.handle;
    if (waiting_.size() == kMaxWaiting) waiting_.erase(waiting_.begin());
    waiting_.push_back({source, item.handle, record.type, {record.body.begin(), record.body.end()}, now});
  };
  if (record.type == wire::RecordType::kFrame) {
    if (const auto frame = wire::decode_frame(record.body)) route(*frame);
  } else {
    wire::visit_record<wire::Quiet, wire::End, wire::BearingRecord>(record, route);
    wire::visit_record<wire::SpeakerRecord>(
        record, [&](const wire::SpeakerRecord& speaker) { on_speaker(source, speaker, now); });
  }
  return unknown;
}

void Streams::on_speaker(SourceId source, const wire::SpeakerRecord& speaker, Time now) {
  const Key key{speaker.talker, speaker.transmission};
  Binding* binding = find_binding(source, speaker.handle);
  const bool is_new = find_stream(key) == nullptr;
  if ((binding == nullptr && bindings_.size() == kMaxRemembered) ||
      (is_new && streams_.size() == kMaxRemembered)) {
    return;
  }
  if (is_new) {
    if (!model::is_utf8(speaker.player) || !model::is_utf8(speaker.callsign) || !model::is_utf8(speaker.text))
      return;
    streams_.emplace(key, Stream{key, speaker.net, std::string(speaker.player), std::string(speaker.callsign),
                                 std::string(speaker.text), now});
  }
  if (binding == nullptr || binding->key != key) bindings_[{source, speaker.handle}] = {key, now};
  sweep_at_ = std::min(sweep_at_, now + kSweepEvery);

  for (Waiting& record : std::exchange(waiting_, {})) {
    if (record.source == source && record.handle == speaker.handle) {
      on_record(source, {record.type, record.body}, now);
    } else {
      waiting_.push_back(std::move(record));
    }
  }
}

// Gives the tick if the observer should hear of it, and starts the stream if this is its first.
std::optional<std::int64_t> Streams::admit(Stream& stream, const Binding& binding, std::uint16_t sequence,
                                           Time now) {
  using enum Stream::State;
  const std::int64_t tick =
      stream.state == kAnnounced ? sequence : wire::unwrap<16>(sequence, stream.next_tick);
  const bool has_ended = stream.state == kCut || stream.state == kOver;
  if (has_ended && tick < stream.end_tick) return tick;
  if (stream.state == kOver || (has_ended && binding.ended)) return std::nullopt;

  if (stream.state != kOpen) {
    if (open_ == kMaxStreams) return std::nullopt;
    stream.frames =
        crypto::ReplayWindow(has_ended ? stream.end_tick : tick - crypto::ReplayWindow::kSize / 2);
    stream.state = kOpen;
    ++open_;
    stream.id = StreamId{++streams_started_};
    observer_.on_stream_start(
        stream.id, {stream.key.talker, stream.net, stream.player, stream.callsign, stream.text}, now);
    if (const auto bearing = std::exchange(stream.early_bearing, {}))
      observer_.on_bearing(stream.id, *bearing);
  }
  stream.next_tick = std::max(stream.next_tick, tick + 1);
  return tick;
}

void Streams::handle(Stream& stream, Binding& binding, const wire::FrameRecord& frame, Time now) {
  const auto tick = admit(stream, binding, frame.sequence, now);
  if (!tick || !stream.frames.is_fresh(*tick)) return;
  stream.frames.mark(*tick);
  ++frames_received_;
  observer_.on_frame(stream.id, {*tick, frame.resumes, frame.payload}, now);
}

void Streams::handle(Stream& stream, Binding& binding, const wire::Quiet& quiet, Time now) {
  const auto last = admit(stream, binding, quiet.last, now);
  if (!last || stream.state != Stream::State::kOpen) return;
  observer_.on_quiet(stream.id, *last - static_cast<std::uint16_t>(quiet.last - quiet.first), *last, now);
}

void Streams::handle(Stream& stream, Binding& binding, const wire::End& end_record, Time now) {
  // An end that overtook every frame waits for its repeat.
  if (stream.state == Stream::State::kAnnounced) return;
  binding.ended = true;
  const auto carries_on = [&](const auto& entry) {
    const Binding& other = entry.second;
    return other.key == stream.key && !other.ended && now - other.heard_at < kCarriedWithin;
  };
  if (stream.state != Stream::State::kOpen || (end_record.cut && std::ranges::any_of(bindings_, carries_on)))
    return;
  const std::int64_t tick =
      std::max(wire::unwrap<16>(end_record.sequence, stream.next_tick), stream.next_tick);
  end(stream, end_record.cut ? Stream::State::kCut : Stream::State::kOver, tick, now);
}

void Streams::handle(Stream& stream, Binding& /*binding*/, const wire::BearingRecord& record, Time /*now*/) {
  Bearing bearing;
  const model::Vec3 offset{record.x, record.y, record.z};
  if (record.has_offset && offset.is_finite()) bearing.offset = offset;
  if (record.distance != wire::BearingRecord::kNoDistance) {
    bearing.distance = static_cast<float>(record.distance) / wire::BearingRecord::kAtRange;
  }
  if (stream.state == Stream::State::kOpen) {
    observer_.on_bearing(stream.id, bearing);
  } else {
    stream.early_bearing = bearing;
  }
}

void Streams::end(Stream& stream, Stream::State state, std::int64_t tick, Time now) {
  stream.state = state;
  --open_;
  stream.end_tick = tick;
  observer_.on_stream_end(stream.id, tick, now);
}

void Streams::forget(SourceId source) {
  std::erase_if(bindings_, [&](const auto& entry) { return entry.first.first == source; });
}

void Streams::end_all(Time now) {
  for (auto& [key, stream] : streams_) {
    if (stream.state == Stream::State::kOpen) end(stream, Stream::State::kCut, stream.next_tick, now);
  }
}

void Streams::poll(Time now) {
  if (now < sweep_at_) return;
  for (auto& [key, stream] : streams_) {
    if (stream.state == Stream::State::kOpen && now - stream.heard_at >= kStreamTimeout) {
      end(stream, Stream::State::kCut, stream.next_tick, now);
    }
  }
  const auto is_stale = [&](const auto& entry) { return now - entry.second.heard_at >= kRememberFor; };
  std::erase_if(streams_, is_stale);
  std::erase_if(bindings_, is_stale);
  std::erase_if(waiting_, [&](const Waiting& record) { return now - record.since >= kWaitForSpeaker; });
  sweep_at_ = streams_.empty() && bindings_.empty() && waiting_.empty() ? kNever : now + kSweepEvery;
}

}  // namespace wilco::link
