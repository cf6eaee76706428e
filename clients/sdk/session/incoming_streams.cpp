#include "clients/sdk/session/incoming_streams.h"

namespace wilco::sdk {
namespace {

constexpr std::size_t kMostWaitingTicks = 50;
// A call that ended longer ago than this is no longer news.
constexpr Duration kLatestReplay = std::chrono::seconds(3);

}  // namespace

void IncomingStreams::WaitingStream::keep(std::function<void(TransmissionId)> tick) {
  if (ticks.size() == kMostWaitingTicks) ticks.pop_front();
  ticks.push_back(std::move(tick));
}

void IncomingStreams::start(link::StreamId stream, const link::Speaker& speaker, NetList nets, Time now) {
  if (find_net(nets, speaker.net) != nullptr) {
    playing_[stream] = receiver_.start(room_, speaker, now);
    return;
  }
  waiting_[stream] = {speaker.talker, speaker.net, std::string(speaker.player), std::string(speaker.callsign),
                      std::string(speaker.text)};
}

void IncomingStreams::frame(link::StreamId stream, const link::Frame& frame, Time now) {
  if (WaitingStream* waiting = find_waiting(stream)) {
    waiting->keep([this, tick = frame.tick, resumes = frame.resumes, now,
                   payload = ByteVector(frame.payload.begin(), frame.payload.end())](TransmissionId id) {
      receiver_.frame(id, {tick, resumes, payload}, now);
    });
    return;
  }
  receiver_.frame(heard_as(stream), frame, now);
}

void IncomingStreams::quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time now) {
  if (WaitingStream* waiting = find_waiting(stream)) {
    waiting->keep([this, first, last, now](TransmissionId id) { receiver_.quiet(id, first, last, now); });
    return;
  }
  receiver_.quiet(heard_as(stream), first, last, now);
}

void IncomingStreams::bearing(link::StreamId stream, const link::Bearing& bearing) {
  if (WaitingStream* waiting = find_waiting(stream)) waiting->bearing = bearing;
  receiver_.bearing(heard_as(stream), bearing);
}

void IncomingStreams::end(link::StreamId stream, std::int64_t end, Time now) {
  if (WaitingStream* waiting = find_waiting(stream)) {
    waiting->end = end;
    waiting->ended_at = now;
  }
  receiver_.end(heard_as(stream), end, now);
  ended_.push_back(stream);
  if (ended_.size() <= link::kMaxStreams) return;
  playing_.erase(ended_.front());
  waiting_.erase(ended_.front());
  ended_.pop_front();
}

void IncomingStreams::on_nets(NetList nets, Time now) {
  std::erase_if(waiting_, [&](const auto& entry) { return entry.second.ended_at < now - kLatestReplay; });
  for (const auto& [stream, waiting] : waiting_) {
    if (find_net(nets, waiting.net) == nullptr) continue;
    const TransmissionId id = playing_[stream] = receiver_.start(
        room_, {waiting.talker, waiting.net, waiting.player, waiting.callsign, waiting.text}, now);
    if (waiting.bearing) receiver_.bearing(id, *waiting.bearing);
    for (const auto& tick : waiting.ticks) tick(id);
    if (waiting.end) receiver_.end(id, *waiting.end, now);
  }
  std::erase_if(waiting_, [&](const auto& entry) { return playing_.contains(entry.first); });
}

IncomingStreams::WaitingStream* IncomingStreams::find_waiting(link::StreamId stream) {
  const auto found = waiting_.find(stream);
  return found != waiting_.end() ? &found->second : nullptr;
}

// No transmission has the id 0, so the Receiver ignores it.
TransmissionId IncomingStreams::heard_as(link::StreamId stream) const {
  const auto found = playing_.find(stream);
  return found != playing_.end() ? found->second : TransmissionId{};
}

}  // namespace wilco::sdk
