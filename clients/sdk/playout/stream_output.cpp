// The half of Stream that decides what plays next.

#include <utility>

#include "clients/sdk/playout/stream.h"

namespace wilco::playout {
namespace {

// After a stall, late speech is played and then caught up with, as long as it is no later than this.
constexpr dsp::Samples kMaxBacklog = dsp::milliseconds(950);
constexpr std::size_t kSplice = dsp::milliseconds(5);

}  // namespace

std::size_t Stream::read(std::span<float> out, dsp::Samples now, Depth depth) {
  now_ = now;
  depth_ = depth;
  std::size_t done = 0;
  while (done < out.size()) {
    const auto rest = out.subspan(done);
    if (played_ < size_) {
      const std::size_t count = std::min(rest.size(), size_ - played_);
      std::copy_n(&pcm_[played_], count, rest.begin());
      played_ += count;
      done += count;
      continue;
    }
    played_ = size_ = 0;
    offset_ = static_cast<dsp::Samples>(done);
    const Step step = advance();
    if (step == Step::kWait) done += fill(rest);
    if (step == Step::kSilence || step == Step::kOver) {
      std::ranges::fill(rest, 0.0F);
      return step == Step::kOver ? done : out.size();
    }
  }
  return done;
}

Stream::Step Stream::advance() {
  if (next_ >= arrivals_.end) return Step::kOver;
  if (!in_spurt_) return start_spurt();
  drop_backlog();
  const auto* entry = store_.find(next_);
  if (entry == nullptr) return bridge_gap();
  if (entry->is_silence()) {
    fall_silent();
  } else {
    play(*entry);
  }
  return Step::kAgain;
}

// A silence can be any length, so each spurt of speech starts exactly on target.
Stream::Step Stream::start_spurt() {
  const auto* first = store_.first_from(next_);
  if (first == nullptr) {
    const bool over = arrivals_.end != kNoEnd && now_ >= arrivals_.end_at + link_.reorder_wait();
    return over ? Step::kOver : Step::kSilence;
  }
  if (first->is_silence()) {
    next_ = first->tick + 1;
    return Step::kAgain;
  }
  const bool rebuild = !first->resumes && first->tick > next_ && carries_fec(store_.payload(*first));
  const Tick tick = first->tick - (rebuild ? 1 : 0);
  const dsp::Samples due = tick * dsp::kFrame + link_.target(depth_);
  if (now_ < std::min(due, first->arrival + DelayEstimator::kMaxDepth)) return Step::kSilence;
  next_ = tick;
  in_spurt_ = true;
  return Step::kAgain;
}

Stream::Step Stream::bridge_gap() {
  const auto* later = store_.first_from(next_);
  if (later == nullptr && arrivals_.end == kNoEnd) return Step::kWait;
  const dsp::Samples known_since = later != nullptr ? later->arrival : arrivals_.end_at;
  const bool can_rebuild = later != nullptr && !later->is_silence() && !later->resumes &&
                           later->tick == next_ + 1 && carries_fec(store_.payload(*later));
  if (can_rebuild) {
    recover(*later);
  } else if (link_.reorder_wait() > 0 && now_ < known_since + link_.reorder_wait()) {
    return Step::kWait;
  } else if (later == nullptr) {
    // Only the end is left. Concealing all the way there would just hold up the squelch.
    const Tick last = std::min(arrivals_.end, next_ + Decoder::kMaxConcealed);
    while (next_ < last) settle(Witness::Fate::kConcealed);
    return Step::kOver;
  } else if (later->resumes && (later->tick == next_ + 1 || lost_ > 0)) {
    fall_silent();  // What went missing was the mark of a silence.
  } else {
    skip_lost();
  }
  return Step::kAgain;
}

void Stream::play(const FrameStore::Entry& entry) {
  const dsp::Samples late_by = excess();
  leave_filler();
  decoder_.decode(store_.payload(entry), frame_at(0));
  size_ = dsp::kFrame;
  const bool spliced = std::exchange(needs_splice_, false);
  if (spliced) dsp::crossfade(filler_, std::span(pcm_).first(kSplice));
  settle(Witness::Fate::kPlayed);

  const auto* second =
      stretcher_.is_hurrying(late_by) && next_ < arrivals_.end ? store_.find(next_) : nullptr;
  if (second != nullptr && !second->is_silence()) {
    decoder_.decode(store_.payload(*second), frame_at(size_));
    size_ += dsp::kFrame;
  }
  const bool two = size_ > dsp::kFrame;
  size_ = stretcher_.adjust(pcm_, size_, late_by);
  if (two) settle(Witness::Fate::kPlayed, static_cast<dsp::Samples>(size_) - dsp::kFrame);
}

void Stream::recover(const FrameStore::Entry& next) {
  // What the filler has stood in for is not played again, unless the buffer should be deeper anyway.
  const auto covered = excess() > dsp::kBlock ? std::min<dsp::Samples>(waited_, dsp::kFrame) : 0;
  if (covered == dsp::kFrame) {
    skip_lost();
    return;
  }
  leave_filler();
  decoder_.recover(store_.payload(next), frame_at(0));
  played_ = covered;
  size_ = dsp::kFrame;
  if (std::exchange(needs_splice_, false)) {
    dsp::crossfade(filler_, std::span(pcm_).subspan(played_, std::min(kSplice, size_ - played_)));
  }
  settle(Witness::Fate::kRecovered, -covered);
}

// The next frame is lost. Filler that has played counts toward its 20 ms, so what follows keeps its timing.
void Stream::skip_lost() {
  if (waited_ >= dsp::kFrame) {
    waited_ -= dsp::kFrame;
  } else {
    size_ = fill(std::span(pcm_).first(dsp::kFrame - waited_));
    waited_ = 0;
  }
  ++lost_;
  settle(Witness::Fate::kConcealed);
}

void Stream::drop_backlog() {
  while (delay() - link_.floor() > kMaxBacklog && next_ < arrivals_.newest) {
    if (const auto* entry = store_.find(next_); entry != nullptr && entry->is_silence()) return;
    settle(Witness::Fate::kDropped);
    needs_splice_ = true;
  }
}

void Stream::fall_silent() {
  link_.on_pause();
  in_spurt_ = false;
  waited_ = 0;
  lost_ = 0;
  needs_splice_ = false;
}

// Real audio is about to follow filler. Leaves, at the start of filler_, what to fade from.
void Stream::leave_filler() {
  needs_splice_ = needs_splice_ || waited_ > 0;
  if (needs_splice_) {
    const std::size_t used = waited_ % dsp::kFrame;
    if (used == 0) decoder_.conceal(filler_);
    std::shift_left(filler_.begin(), filler_.end(), static_cast<std::ptrdiff_t>(used));
    decoder_.rewind(lost_);
  }
  waited_ = 0;
  lost_ = 0;
}

std::size_t Stream::fill(std::span<float> out) {
  const std::size_t used = waited_ % dsp::kFrame;
  if (used == 0) decoder_.conceal(filler_);
  const std::size_t count = std::min(out.size(), dsp::kFrame - used);
  std::copy_n(&filler_[used], count, out.begin());
  waited_ += static_cast<dsp::Samples>(count);
  witness_->on_filler(static_cast<dsp::Samples>(count));
  return count;
}

void Stream::settle(Witness::Fate fate, dsp::Samples ahead) {
  witness_->on_tick(next_++, fate, offset_ + ahead);
}

}  // namespace wilco::playout
