#pragma once

#include <memory>

#include "clients/sdk/capture/echo_delay_estimator.h"
#include "clients/sdk/capture/echo_model.h"

namespace wilco::capture {

// Whether one reference reaches the microphone, and when.
//
// The path is undecided, absent or modelled. It is modelled from the moment that the delay estimator finds an
// echo, until that vanishes, or neither of the two has succeeded for seconds. It starts undecided, because a
// first echo can be recognised only after it has begun: a sound that sets in just after the reference's first
// is suspect, for 80 ms at most. Once the reference has been heard out with no echo, as with a headset, the
// path is absent, and the microphone is left alone.
class EchoPath {
 public:
  explicit EchoPath(const dsp::Tape& reference) : reference_(reference) {}

  // The block at `position` of the captured tape, which now ends at `end`.
  struct Captured {
    dsp::Samples position;
    dsp::Samples end;
    const dsp::FftFrame& frame;  // It ends with the block.
    float level;                 // RMS.
    bool above_background;
  };

  void observe(const Captured& captured);

  // Null unless the path is modelled.
  EchoModel* model() { return model_.get(); }
  // The model is new or has been moved, so it must be doubted.
  bool has_moved() const { return moved_; }
  bool is_suspect() const { return suspect_; }

 private:
  bool is_futile() const;
  void start_over();
  void follow_tapes(const Captured& captured);
  void align(dsp::Samples found);
  void judge_undecided(const Captured& captured, float reference_level);

  const dsp::Tape& reference_;
  dsp::Samples reference_end_ = 0;
  std::optional<dsp::Samples> anchor_;  // The offset of an echo with no delay.
  dsp::Samples next_position_ = 0;
  int blocks_adrift_ = 0;
  int silent_blocks_ = kLongAgo;
  int sounding_blocks_ = 0;

  std::optional<EchoDelayEstimator> estimator_;  // Made at the reference's first sound.
  std::optional<dsp::Samples> last_found_;
  std::unique_ptr<EchoModel> model_;
  int blocks_unmatched_ = 0;
  bool moved_ = false;

  struct Undecided {
    float loudest_reference = 0;
    int blocks_waited = 0;  // Since the reference was first loud.
    int suspect_blocks = 0;
    int near_talk_blocks = 0;
  };
  Undecided undecided_;
  bool decided_ = false;
  bool suspect_ = false;
};

}  // namespace wilco::capture
