#include "clients/sdk/capture/announcer.h"

namespace wilco::capture {
namespace {

// After a longer stall of this thread, the relay would drop the burst that caught up.
constexpr Duration kLongestCatchUp = 15 * model::kTick;

}  // namespace

Time Announcer::poll(bool may_start, Time now) {
  if (started_ && now - next_tick_ > kLongestCatchUp) next_tick_ = now;
  while (started_ && next_tick_ <= now) {
    next_tick_ += model::kTick;
    tick(now);
  }
  if (!started_ && !queue_.empty() && may_start && uplink_.connected()) start(now);
  return started_ ? next_tick_ : kNever;
}

void Announcer::start(Time now) {
  const QueuedSpeech& speech = queue_.front();
  started_ = true;
  sent_ = 0;
  give_up_ = now + speech.patience;
  // Not before the last speech's next tick, or many short ones would outrun the relay's rate limit.
  const Time earliest = std::max(now + model::kTick / 2, next_tick_ + model::kTick);
  next_tick_ = uplink_.boundary_hint(now).value_or(earliest);
  while (next_tick_ < earliest) next_tick_ += model::kTick;
  encoder_.reset();
  net_ = speech.net.value_or(default_net_);
  uplink_.begin(net_, speech.text, now);
  uplink_.silence(now);
}

void Announcer::tick(Time now) {
  const model::Floor floor = uplink_.connected() ? uplink_.floor() : model::Floor::kUnknown;
  if (floor == model::Floor::kGranted) {
    give_up_ = now + queue_.front().patience;
    send_frame(now);
  } else if (floor != model::Floor::kUnknown && sent_ > 0) {
    finish(Outcome::kInterrupted, now);
  } else if (floor != model::Floor::kUnknown && floor != model::Floor::kBusy) {
    finish(Outcome::kRefused, now);
  } else if (now >= give_up_ + (floor == model::Floor::kUnknown ? std::chrono::seconds(2) : Duration{})) {
    finish(Outcome::kTimedOut, now);
  } else {
    uplink_.silence(now);
  }
}

void Announcer::send_frame(Time now) {
  const std::span<const float> pcm = queue_.front().pcm;
  const auto rest = pcm.subspan(std::min(sent_, pcm.size()));
  dsp::FramePcm frame{};
  std::copy_n(rest.begin(), std::min(rest.size(), frame.size()), frame.begin());
  sent_ += frame.size();
  const bool last = sent_ >= pcm.size() + Encoder::kLookahead;
  uplink_.frame(encoder_.encode(frame, uplink_.listener_loss_percent()), last, now);
  if (last) finish(Outcome::kSaid, now);
}

void Announcer::finish(Outcome outcome, Time now) {
  const model::Floor floor = started_ ? uplink_.floor() : model::Floor::kUnknown;
  if (started_ && outcome != Outcome::kSaid) uplink_.end(now);
  started_ = false;
  report_(queue_.front().id, outcome, floor);
  queue_.pop_front();
}

void Announcer::interrupt(Time now) {
  if (!started_) return;
  if (sent_ > 0) {
    finish(Outcome::kInterrupted, now);
    return;
  }
  uplink_.end(now);  // Nothing of it was heard, so it keeps its turn.
  started_ = false;
}

void Announcer::cancel(std::uint64_t id, Time now) {
  const auto found = std::ranges::find(queue_, id, &QueuedSpeech::id);
  if (found == queue_.end()) return;
  if (found == queue_.begin()) {
    finish(Outcome::kCancelled, now);
    return;
  }
  queue_.erase(found);
  report_(id, Outcome::kCancelled, model::Floor::kUnknown);
}

void Announcer::refuse(const std::set<model::NetKey>& nets, Time now) {
  for (auto speech = queue_.begin(); speech != queue_.end();) {
    const bool on_air = started_ && speech == queue_.begin();
    if (!nets.contains(on_air ? net_ : speech->net.value_or(default_net_))) {
      ++speech;
      continue;
    }
    if (on_air) {
      uplink_.end(now);
      started_ = false;
    }
    report_(speech->id, on_air && sent_ > 0 ? Outcome::kInterrupted : Outcome::kRefused,
            model::Floor::kNotMember);
    speech = queue_.erase(speech);
  }
}

void Announcer::cancel_all(Time now) {
  while (!queue_.empty()) finish(Outcome::kCancelled, now);
}

}  // namespace wilco::capture
