#pragma once

#include "clients/sdk/playout/decision_logic.h"
#include "clients/sdk/playout/expand.h"
#include "clients/sdk/playout/time_stretcher.h"

namespace wilco::playout {

// Told what became of each tick that held audio.
class PlayoutObserver {
 public:
  enum class Outcome : std::uint8_t {
    kPlayed,
    kRecovered,  // Missing, and rebuilt from the next frame's FEC.
    kConcealed,  // Missing.
    kDropped,    // Passed over after a long stall, to bound the delay.
  };

  virtual ~PlayoutObserver() = default;
  // `offset` is where it starts, in samples from the start of the read() in progress.
  virtual void on_tick(Tick tick, Outcome outcome, dsp::Samples offset) = 0;
  // Made-up audio or silence was played where there should have been speech.
  virtual void on_concealment(dsp::Samples /*count*/) {}
};

// Plays one transmission. Its parts are NetEq's: a PacketBuffer stores frames, a DelayManager says how late
// to play them, decide() picks the next operation, and Expand and TimeStretcher make the audio that is not a
// plain decode.
//
// It is in one of three states. Between talkspurts it is silent, until the first frame is due at the target
// delay. Playing, it decodes a frame whenever its audio runs out. Expanding, it conceals because the next
// frame is missing: a lost one is given up when a later one has come, and the timing is kept; a late one is
// waited for. Ticks are settled once each and in order, and speech is dropped only if it is over 1.5 s late.
// So most stalls cost one gap and no words. The delay that one leaves is kept, where it also guards against
// the next, until a pause or the end of the talkspurt sheds it unheard.
//
// Times are positions on the clock of the output, so drift between the two machines is just more jitter.
// Only the constructor allocates, and any input is safe.
class JitterBuffer {
 public:
  // Buffers that are read in one pull share a `budget`. With none, there is no limit.
  explicit JitterBuffer(PlayoutObserver& observer, CpuBudget* budget = nullptr)
      : observer_(&observer), budget_(budget), decoder_(budget) {}

  // `delays` is what earlier transmissions of this talker taught.
  void open(const DelayManager& delays);
  const DelayManager& delays() const { return delays_; }

  void on_frame(Tick tick, bool resumes, Bytes payload, dsp::Samples arrival);
  void on_quiet(Tick first, Tick last, dsp::Samples arrival);
  void on_end(Tick end, dsp::Samples arrival);
  bool has_end() const { return end_.has_value(); }

  // Fills `out`, with silence where there is nothing to play. Returns less than its size once the
  // transmission is over. `now` is the time by which a frame had to arrive to be in this read.
  std::size_t read(std::span<float> out, dsp::Samples now, Depth depth);

 private:
  using Outcome = PlayoutObserver::Outcome;

  PlayoutStatus status() const;
  void make_room_for(Tick tick);
  void perform(Decision decision);
  void play();
  void resume();
  void recover();
  void finish_expanding();
  void emit(dsp::Samples covered, Outcome outcome);
  void discard();
  void conceal();
  void stop_talkspurt();
  std::size_t expand(std::span<float> out);
  void settle(Outcome outcome, dsp::Samples ahead = 0);
  Decoder::Pcm frame_at(std::size_t index) { return Decoder::Pcm(&pcm_[index], dsp::kFrame); }

  PlayoutObserver* observer_;
  CpuBudget* budget_;
  PacketBuffer packets_;
  DelayManager delays_;
  Decoder decoder_;
  Expand expand_;
  TimeStretcher stretcher_;

  Tick next_ = 0;
  Tick last_gap_ = 0;  // The latest tick that was waited for.
  bool in_talkspurt_ = false;
  std::optional<PlayoutStatus::End> end_;

  // Decoded audio, of which pcm_[played_, size_) is still to go out.
  std::array<float, 2 * dsp::kFrame + dsp::kMaxPeriod> pcm_;
  std::size_t played_ = 0;
  std::size_t size_ = 0;

  // Of the read() in progress.
  dsp::Samples now_ = 0;
  dsp::Samples offset_ = 0;
  Depth depth_;
};

}  // namespace wilco::playout
