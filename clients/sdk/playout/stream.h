#pragma once

#include <limits>

#include "clients/sdk/playout/decoder.h"
#include "clients/sdk/playout/delay_estimator.h"
#include "clients/sdk/playout/frame_store.h"
#include "clients/sdk/playout/stretcher.h"

namespace wilco::playout {

// Told what became of each tick that held audio.
class Witness {
 public:
  enum class Fate : std::uint8_t {
    kPlayed,
    kRecovered,  // Missing, and rebuilt from the next frame's FEC.
    kConcealed,  // Missing.
    kDropped,    // Passed over, to bound the delay.
  };

  virtual ~Witness() = default;
  // `offset` is where it starts, in samples from the start of the read() in progress.
  virtual void on_tick(Tick tick, Fate fate, dsp::Samples offset) = 0;
  // Made-up audio or silence was played where there should have been speech.
  virtual void on_filler(dsp::Samples /*count*/) {}
};

// The jitter buffer and decoder of one transmission. Times are positions on the clock of the output, so
// drift between the two machines is just more jitter. Only the constructor allocates, and any input is safe.
class Stream {
 public:
  explicit Stream(Witness& witness) : witness_(&witness) {}

  // `link` is what earlier transmissions of this talker taught.
  void open(const DelayEstimator& link);
  const DelayEstimator& link() const { return link_; }

  void on_frame(Tick tick, bool resumes, Bytes payload, dsp::Samples arrival);
  void on_quiet(Tick first, Tick last, dsp::Samples arrival);
  void on_end(Tick end, dsp::Samples arrival);

  // Fills `out`, with silence where there is nothing to play. Returns less than its size once the
  // transmission is over. `now` is the time by which a frame had to arrive to be in this read.
  std::size_t read(std::span<float> out, dsp::Samples now, Depth depth);

 private:
  enum class Step : std::uint8_t { kAgain, kSilence, kWait, kOver };
  static constexpr Tick kNoEnd = std::numeric_limits<Tick>::max();

  void make_room_for(Tick tick);
  void learn(Tick tick, bool resumes, Bytes payload, dsp::Samples arrival);

  Step advance();
  Step start_spurt();
  Step bridge_gap();
  void play(const FrameStore::Entry& entry);
  void recover(const FrameStore::Entry& next);
  void skip_lost();
  void drop_backlog();
  void fall_silent();
  void leave_filler();
  std::size_t fill(std::span<float> out);
  void settle(Witness::Fate fate, dsp::Samples ahead = 0);

  dsp::Samples delay() const { return now_ - next_ * dsp::kFrame; }
  dsp::Samples excess() const { return delay() - link_.target(depth_); }
  Decoder::Pcm frame_at(std::size_t index) { return Decoder::Pcm(&pcm_[index], dsp::kFrame); }

  Witness* witness_;
  FrameStore store_;
  Decoder decoder_;
  DelayEstimator link_;
  Stretcher stretcher_;

  struct Arrivals {
    Tick newest = -1;
    dsp::Samples resumed_at = std::numeric_limits<dsp::Samples>::min() / 2;
    Tick end = kNoEnd;
    dsp::Samples end_at = 0;
  } arrivals_;

  Tick next_ = 0;          // The first tick not yet dealt with.
  bool in_spurt_ = false;  // False before the first frame plays, and in the talker's silences.

  // Decoded audio, of which pcm_[played_, size_) is still to go out.
  std::array<float, 2 * dsp::kFrame + dsp::kMaxPeriod> pcm_;
  std::size_t played_ = 0;
  std::size_t size_ = 0;

  // Concealment played while it is not yet known whether the next frame is late or lost.
  dsp::FramePcm filler_;
  dsp::Samples waited_ = 0;  // Not yet put down to a lost frame.
  Tick lost_ = 0;            // Since the last real frame.
  bool needs_splice_ = false;

  // Of the read() in progress.
  dsp::Samples now_ = 0;
  dsp::Samples offset_ = 0;
  Depth depth_;
};

}  // namespace wilco::playout
