#include "clients/sdk/playout/jitter_buffer.h"

namespace wilco::playout {
namespace {

constexpr Tick kLastTick = Tick{1} << 40;  // 700 years in, and far from overflow.
constexpr Tick kRoomForOvertaken = 16;

bool is_sane(Tick tick) { return tick >= 0 && tick <= kLastTick; }

}  // namespace

void JitterBuffer::open(const DelayManager& delays) {
  delays_ = delays;
  delays_.restart();
  packets_.clear();
  decoder_.reset();
  end_.reset();
  next_ = 0;
  last_gap_ = -PacketBuffer::kTicks;
  played_ = size_ = 0;
  stop_talkspurt();
}

void JitterBuffer::on_frame(Tick tick, bool resumes, Bytes payload, dsp::Samples arrival) {
  if (!is_sane(tick) || (end_ && tick >= end_->tick) || !is_playable(payload)) return;
  if (const auto* held = packets_.find(tick); held != nullptr && !held->is_silence()) return;
  if (tick < next_ - PacketBuffer::kTicks) return;
  make_room_for(tick);
  if (delays_.on_frame(tick, arrival, resumes, carries_fec(payload))) stretcher_.on_link_improved();
  if (tick >= next_) packets_.put(tick, arrival, payload, resumes);
}

void JitterBuffer::on_quiet(Tick first, Tick last, dsp::Samples arrival) {
  const Tick tick = std::max(first, next_);
  if (!is_sane(last) || tick > last || tick >= next_ + PacketBuffer::kTicks) return;
  if (packets_.find(tick) == nullptr) packets_.put(tick, arrival, {}, false);
}

void JitterBuffer::on_end(Tick end, dsp::Samples arrival) {
  if (!end_) end_ = {std::clamp<Tick>(end, 0, kLastTick), arrival};
}

void JitterBuffer::make_room_for(Tick tick) {
  if (tick < next_ + PacketBuffer::kTicks) return;
  const Tick first_kept = tick - PacketBuffer::kTicks + 1;
  if (const auto* newest = packets_.newest(); newest != nullptr && newest->tick >= first_kept) {
    while (next_ < first_kept) discard();
  } else {  // The sequence has jumped.
    next_ = tick - kRoomForOvertaken;
    stop_talkspurt();
  }
}

PlayoutStatus JitterBuffer::status() const {
  return {packets_,       delays_,           depth_, now_, next_, in_talkspurt_, expand_.waited(),
          expand_.lost(), next_ - last_gap_, end_};
}

std::size_t JitterBuffer::read(std::span<float> out, dsp::Samples now, Depth depth) {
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
    const Decision decision = decide(status());
    perform(decision);
    if (decision.operation == Operation::kWait) done += expand(rest);
    if (decision.operation == Operation::kSilence || decision.operation == Operation::kEnd) {
      std::ranges::fill(rest, 0.0F);
      return decision.operation == Operation::kEnd ? done : out.size();
    }
  }
  return done;
}

void JitterBuffer::perform(Decision decision) {
  switch (decision.operation) {
    case Operation::kStart:
      next_ = decision.tick;
      in_talkspurt_ = true;
      break;
    case Operation::kStop:
      next_ = decision.tick;
      stop_talkspurt();
      break;
    case Operation::kNormal:
      play();
      break;
    case Operation::kResume:
      resume();
      break;
    case Operation::kRecover:
      recover();
      break;
    case Operation::kConceal:
      conceal();
      break;
    case Operation::kSkip:
      expand_.count_skipped();
      settle(Outcome::kConcealed);
      break;
    case Operation::kDiscard:
      discard();
      break;
    case Operation::kEnd:
      while (next_ < decision.tick) settle(Outcome::kConcealed);
      break;
    case Operation::kSilence:
    case Operation::kWait:
      break;
  }
}

void JitterBuffer::play() {
  const dsp::Samples excess = excess_delay(status());
  finish_expanding();
  decoder_.decode(packets_.payload(*packets_.find(next_)), frame_at(0));
  emit(0, Outcome::kPlayed);

  const bool wants_two = stretcher_.wants_two_frames(excess) && !(end_ && next_ >= end_->tick);
  const auto* second = wants_two ? packets_.find(next_) : nullptr;
  const bool has_two = second != nullptr && !second->is_silence() &&
                       (budget_ == nullptr || budget_->take(CpuBudget::kDecodingAhead));
  if (has_two) {
    decoder_.decode(packets_.payload(*second), frame_at(size_));
    size_ += dsp::kFrame;
  }
  size_ = stretcher_.adjust(pcm_, size_, excess);
  if (has_two)
    settle(Outcome::kPlayed, std::max<dsp::Samples>(0, static_cast<dsp::Samples>(size_) - dsp::kFrame));
}

void JitterBuffer::resume() {
  const dsp::Samples covered = expand_.waited();
  finish_expanding();
  decoder_.decode(packets_.payload(*packets_.find(next_)), frame_at(0));
  emit(covered, Outcome::kPlayed);
}

// What concealment has stood in for is not played again, unless the buffer should be deeper anyway.
void JitterBuffer::recover() {
  const dsp::Samples covered =
      excess_delay(status()) > 0 ? std::min<dsp::Samples>(expand_.waited(), dsp::kFrame) : 0;
  finish_expanding();
  decoder_.recover(packets_.payload(*packets_.find(next_ + 1)), frame_at(0));
  emit(covered, Outcome::kRecovered);
}

void JitterBuffer::finish_expanding() {
  if (expand_.waited() > 0) last_gap_ = next_;
  if (expand_.waited() > dsp::kFrame) stretcher_.on_underrun();
  expand_.finish(decoder_);
}

// Sends out the frame just decoded, but for its first `covered` samples.
void JitterBuffer::emit(dsp::Samples covered, Outcome outcome) {
  played_ = covered;
  size_ = dsp::kFrame;
  expand_.merge(frame_at(0).subspan(played_));
  settle(played_ == size_ ? Outcome::kConcealed : outcome, -covered);
}

// The window can move past ticks that held nothing, and those are no loss of speech.
void JitterBuffer::discard() {
  if (in_talkspurt_) expand_.count_skipped();
  if (const auto* packet = packets_.find(next_); packet != nullptr && !packet->is_silence()) {
    settle(Outcome::kDropped);
  } else {
    ++next_;
  }
}

// Concealment that has played counts toward the lost frame's 20 ms, so what follows keeps its timing.
void JitterBuffer::conceal() {
  if (expand_.waited() < dsp::kFrame) size_ = expand(std::span(pcm_).first(dsp::kFrame - expand_.waited()));
  expand_.count_lost();
  settle(Outcome::kConcealed);
}

void JitterBuffer::stop_talkspurt() {
  delays_.on_pause();
  in_talkspurt_ = false;
  expand_ = {};
  stretcher_ = {};
}

std::size_t JitterBuffer::expand(std::span<float> out) {
  const std::size_t count = expand_.generate(decoder_, out);
  observer_->on_concealment(static_cast<dsp::Samples>(count));
  return count;
}

void JitterBuffer::settle(Outcome outcome, dsp::Samples ahead) {
  observer_->on_tick(next_++, outcome, offset_ + ahead);
}

}  // namespace wilco::playout
