// The half of Stream that takes what arrives.

#include "clients/sdk/playout/stream.h"

namespace wilco::playout {
namespace {

constexpr Tick kLastTick = Tick{1} << 40;  // 700 years in, and far from overflow.
constexpr dsp::Samples kSameBurst = dsp::milliseconds(4);
// A frame this much quicker than all before it is a jump in the sequence, not a link getting better.
constexpr dsp::Samples kSequenceJump = FrameStore::kTicks * dsp::kFrame;

bool is_sane(Tick tick) { return tick >= 0 && tick <= kLastTick; }

}  // namespace

void Stream::open(const DelayEstimator& link) {
  link_ = link;
  link_.restart();
  store_.clear();
  decoder_.reset();
  stretcher_ = {};
  arrivals_ = {};
  next_ = 0;
  played_ = size_ = 0;
  fall_silent();
}

void Stream::on_frame(Tick tick, bool resumes, Bytes payload, dsp::Samples arrival) {
  if (!is_sane(tick) || tick >= arrivals_.end || !is_playable(payload)) return;
  if (const auto* held = store_.find(tick); held != nullptr && !held->is_silence()) return;
  if (tick < next_ - FrameStore::kTicks) return;
  make_room_for(tick);
  learn(tick, resumes, payload, arrival);
  if (tick >= next_) store_.put(tick, arrival, payload, resumes);
}

void Stream::on_quiet(Tick first, Tick last, dsp::Samples arrival) {
  const Tick tick = std::max(first, next_);
  if (!is_sane(last) || tick > last || tick >= next_ + FrameStore::kTicks) return;
  if (store_.find(tick) == nullptr) store_.put(tick, arrival, {}, false);
}

void Stream::on_end(Tick end, dsp::Samples arrival) {
  if (arrivals_.end != kNoEnd) return;
  arrivals_.end = std::clamp<Tick>(end, 0, kLastTick);
  arrivals_.end_at = arrival;
  // A released key sends its last one or two frames ahead of their time.
  link_.forget_last();
  link_.forget_last();
}

void Stream::make_room_for(Tick tick) {
  if (tick < next_ + FrameStore::kTicks) return;
  const Tick first_kept = tick - FrameStore::kTicks + 1;
  if (first_kept <= arrivals_.newest) {  // A backlog longer than the store: its oldest frames go.
    while (next_ < first_kept) settle(Witness::Fate::kDropped);
    return;
  }
  next_ = tick - FrameStore::kTicks / 4;  // Leaves room for frames that this one overtook.
  fall_silent();
}

void Stream::learn(Tick tick, bool resumes, Bytes payload, dsp::Samples arrival) {
  const dsp::Samples transit = arrival - tick * dsp::kFrame;
  if (tick < arrivals_.newest) {
    link_.add_reordering(transit - link_.floor() - dsp::kFrame);
    link_.add(transit);
    return;
  }
  if (arrivals_.newest >= 0 && transit < link_.floor() - kSequenceJump) {
    link_.restart();
  } else if (resumes) {
    arrivals_.resumed_at = arrival;
  } else if (arrival - arrivals_.resumed_at < kSameBurst) {
    link_.forget_last();  // The sender's pre-roll comes all at once.
  } else if (arrivals_.newest >= 0 && tick > arrivals_.newest + 1 && carries_fec(payload)) {
    link_.add(transit + dsp::kFrame);  // The frame before has in effect arrived now.
  }
  link_.add(transit);
  arrivals_.newest = tick;
}

}  // namespace wilco::playout
