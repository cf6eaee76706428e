#pragma once

#include "clients/sdk/capture/framer.h"

namespace wilco::capture {

enum class KeyMode : std::uint8_t { kPtt, kVox, kOpen };

struct GateSettings {
  KeyMode mode = KeyMode::kPtt;
  std::optional<float> vox_threshold;  // Against BlockAnalysis::level. Absent: VOX follows speech.
  bool vad = true;
};

// The keys that are down, and the nets that they stand for.
struct Controls {
  bool primary = false;
  bool secondary = false;
  model::NetKey selected_net{};
  model::NetKey secondary_net{};

  bool operator==(const Controls&) const = default;
};

// Decides which samples are transmitted, and on which net.
//
// It is closed, or held open by one opener: the secondary key, the primary key or the voice, in that order of
// precedence. A transmission keeps its net, and ends when its opener changes; only a primary key may take
// over from the voice with no break. The words that trail a call on the secondary net must not reach the
// selected one, so that key's release bars the primary key for a moment, and the voice until a pause.
class Gate {
 public:
  explicit Gate(Framer& framer) : framer_(framer) {}

  void configure(const GateSettings& settings, Time now);
  // Takes effect at the next sample.
  void set_controls(const Controls& controls, Time now);

  // Once for each capture block, before its samples are fed. It was complete at `block_time`.
  void start_block(const BlockAnalysis& analysis, Time block_time);
  // The next part of the block; `rest` samples of it are still to come.
  void feed(std::span<const float> pcm, std::size_t rest, Time now);
  void close(Time now);
  // Closes, and drops what has been fed but not sent.
  void abort(Time now);
  // What is being said now is not for this uplink: VOX and open mic wait for it to end.
  void wait_for_pause();

  bool is_open() const { return opener_ != Opener::kNone; }
  bool key_held() const { return controls_.primary || controls_.secondary; }
  // False when no audio can be wanted until the controls change.
  bool is_listening() const { return key_held() || settings_.mode != KeyMode::kPtt; }

 private:
  enum class Opener : std::uint8_t { kNone, kPrimary, kSecondary, kVoice };

  Opener wanted() const;
  bool voice_wants_open() const;
  int hangover_blocks() const;
  bool is_continuous() const { return settings_.mode == KeyMode::kOpen && !settings_.vad; }
  void open(Opener opener, dsp::Samples ready, Time now);
  void keep_for_onset(std::span<const float> pcm);

  Framer& framer_;
  GateSettings settings_;
  Controls controls_;
  Opener opener_ = Opener::kNone;
  model::NetKey net_{};

  Time block_time_;
  Activity activity_ = Activity::kSilent;
  int quiet_blocks_ = 1 << 20;  // Since the last that would open the gate by itself.
  std::vector<float> onset_;

  int primary_barred_blocks_ = 0;
  int voice_barred_blocks_ = 0;
  int pause_blocks_ = 0;  // Since the last speech, while the voice is barred.
};

}  // namespace wilco::capture
