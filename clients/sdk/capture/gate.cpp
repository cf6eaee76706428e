#include "clients/sdk/capture/gate.h"

namespace wilco::capture {
namespace {

constexpr int kLevelHangoverBlocks = 20;
constexpr int kSpeechHangoverBlocks = 40;  // Longer, as the consonants between vowels do not count as speech.
constexpr int kOpenMicHangoverBlocks = 100;  // Then the slot goes back to those who have something to say.
constexpr std::size_t kLongestOnset = dsp::milliseconds(140);
constexpr int kPrimaryBarBlocks = 25;
constexpr int kVoiceBarBlocks = 1000;  // At most, for a room that never falls silent.
constexpr int kPauseBlocks = 30;

}  // namespace

void Gate::configure(const GateSettings& settings, Time now) {
  if (settings.mode != settings_.mode) {
    if (opener_ == Opener::kVoice) close(now);
    onset_.clear();
    quiet_blocks_ = kOpenMicHangoverBlocks + 1;
  }
  settings_ = settings;
}

void Gate::set_controls(const Controls& controls, Time now) {
  if (controls_.secondary && !controls.secondary) {
    primary_barred_blocks_ = controls.primary ? kPrimaryBarBlocks : 0;
    wait_for_pause();
  }
  if (!controls.primary) primary_barred_blocks_ = 0;
  controls_ = controls;

  const bool same_net = net_ == controls.selected_net;
  if (opener_ == Opener::kVoice && wanted() == Opener::kPrimary && same_net) opener_ = Opener::kPrimary;
  // A mic that never closes has no next transmission for a new net to wait for.
  if (opener_ != wanted() || (opener_ == Opener::kVoice && is_continuous() && !same_net)) close(now);
}

void Gate::start_block(const BlockAnalysis& analysis, Time block_time) {
  block_time_ = block_time;
  activity_ = analysis.activity;
  const bool by_level = settings_.mode == KeyMode::kVox && settings_.vox_threshold;
  const bool opens = by_level ? analysis.level >= *settings_.vox_threshold : analysis.speech;
  quiet_blocks_ = opens ? 0 : std::min(quiet_blocks_, kOpenMicHangoverBlocks) + 1;
  if (primary_barred_blocks_ > 0) --primary_barred_blocks_;
  if (voice_barred_blocks_ > 0) {
    pause_blocks_ = opens || analysis.speech ? 0 : pause_blocks_ + 1;
    voice_barred_blocks_ = pause_blocks_ < kPauseBlocks ? voice_barred_blocks_ - 1 : 0;
  }
}

int Gate::hangover_blocks() const {
  if (settings_.mode == KeyMode::kOpen) return kOpenMicHangoverBlocks;
  return settings_.vox_threshold ? kLevelHangoverBlocks : kSpeechHangoverBlocks;
}

bool Gate::voice_wants_open() const {
  if (settings_.mode == KeyMode::kPtt || voice_barred_blocks_ > 0) return false;
  if (is_continuous()) return true;
  return quiet_blocks_ <= (opener_ == Opener::kVoice ? hangover_blocks() : 0);
}

Gate::Opener Gate::wanted() const {
  if (controls_.secondary) return Opener::kSecondary;
  if (controls_.primary) return primary_barred_blocks_ > 0 ? Opener::kNone : Opener::kPrimary;
  return voice_wants_open() ? Opener::kVoice : Opener::kNone;
}

void Gate::feed(std::span<const float> pcm, std::size_t rest, Time now) {
  if (pcm.empty()) return;
  if (const Opener opener = wanted(); opener != opener_) {
    close(now);
    if (opener != Opener::kNone) open(opener, static_cast<dsp::Samples>(pcm.size() + rest), now);
  }
  if (!is_open()) {
    keep_for_onset(pcm);
    return;
  }
  const bool send_all = !settings_.vad || (opener_ == Opener::kVoice && settings_.mode == KeyMode::kVox);
  framer_.write(pcm, send_all ? Activity::kActive : activity_, now);
}

void Gate::open(Opener opener, dsp::Samples ready, Time now) {
  if (opener != Opener::kVoice) onset_.clear();
  opener_ = opener;
  net_ = opener == Opener::kSecondary ? controls_.secondary_net : controls_.selected_net;
  framer_.begin(net_, ready + std::ssize(onset_), block_time_, now);
  framer_.write(onset_, Activity::kActive, now);
  onset_.clear();
}

void Gate::wait_for_pause() {
  voice_barred_blocks_ = kVoiceBarBlocks;
  pause_blocks_ = 0;
}

void Gate::close(Time now) {
  if (is_open()) framer_.end(now);
  opener_ = Opener::kNone;
}

void Gate::abort(Time now) {
  if (is_open()) framer_.abort(now);
  opener_ = Opener::kNone;
  onset_.clear();
}

// Only sound above the background is kept, so a word that starts sharply is not delayed by a pre-roll.
void Gate::keep_for_onset(std::span<const float> pcm) {
  if (settings_.mode == KeyMode::kPtt || activity_ == Activity::kSilent || voice_barred_blocks_ > 0) {
    onset_.clear();
    return;
  }
  onset_.insert(onset_.end(), pcm.begin(), pcm.end());
  if (onset_.size() > kLongestOnset) onset_.erase(onset_.begin(), onset_.end() - kLongestOnset);
}

}  // namespace wilco::capture
