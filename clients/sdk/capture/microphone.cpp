#include "clients/sdk/capture/microphone.h"

namespace wilco::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration kEarlyBy = 2ms;
constexpr Duration kEagerPoll = 1ms;
constexpr Duration kLazyPoll = 40ms;
constexpr Duration kReleaseTimeout = 60ms;  // With no input, a released key waits no longer for its tail.
constexpr Duration kDeadInput = 500ms;
constexpr Duration kLongestBurst = 350ms;
constexpr Duration kBlockPace = 9700us;  // A little quick, to work off a backlog.
constexpr dsp::Samples kLongestTrainingLag = dsp::milliseconds(200);

}  // namespace

Microphone::Microphone(const dsp::Tape& captured, const EchoReferences& references, Uplink& uplink)
    : captured_(captured), chain_(captured, references), framer_(uplink), gate_(framer_) {}

void Microphone::configure(const MicrophoneSettings& settings, Time now) {
  settings_ = settings;
  chain_.configure({settings.echo_cancel, settings.noise_filter, settings.auto_gain, settings.gain});
  gate_.configure(settings.gate, now);
  framer_.configure(settings.encoder);
  if (settings.live) return;
  apply_all_changes(now);
  gate_.close(now);
}

void Microphone::set_controls(const Controls& controls, dsp::Samples position, Time now) {
  changes_.push_back({position, controls});
  const bool keyless =
      !gate_.is_listening() && changes_.size() == 1 && !controls.primary && !controls.secondary;
  if (!settings_.live || keyless) apply_all_changes(now);
}

void Microphone::abort(Time now) {
  gate_.abort(now);
  apply_all_changes(now);
  position_ = captured_.end();
  chain_.discard_before(position_);
}

Time Microphone::poll(bool speakers_busy, Time now) {
  const dsp::Samples end = captured_.end();
  if (end != seen_end_) last_input_ = now;
  seen_end_ = end;

  if (!is_listening()) {
    awake_ = false;
    if (!settings_.live || !settings_.echo_cancel || !speakers_busy) return kNever;
    if (end - position_ > kLongestTrainingLag) position_ = end;
    while (position_ + dsp::kBlock <= end) process_block(end, now);
    return now + kLazyPoll;
  }

  if (!awake_) wake(end, now);
  if (end - position_ > dsp::Tape::kReach) position_ = end;
  while (position_ + dsp::kBlock <= end) {
    // A long push goes out at the pace of speech, or the relay would drop it as a flood.
    paced_until_ = std::max(paced_until_, now);
    if (paced_until_ > now + kLongestBurst) {
      last_input_ = now;
      return paced_until_ - kLongestBurst + kBlockPace;
    }
    paced_until_ += kBlockPace;
    process_block(end, now);
  }
  handle_starvation(end, now);
  if (now - last_input_ > kDeadInput) return now + kLazyPoll;
  const Time due = last_input_ + dsp::to_duration(position_ + dsp::kBlock - end);
  return std::max(due - kEarlyBy, now + kEagerPoll);
}

// Starts just before the key went down, on blocks that end where the pushes do.
void Microphone::wake(dsp::Samples end, Time now) {
  awake_ = true;
  last_input_ = now;
  const dsp::Samples start = gate_.is_listening() ? end : std::min(end, changes_.front().position);
  const bool in_training = start - position_ < kLongestTrainingLag && (end - position_) % dsp::kBlock == 0;
  if (!in_training || position_ > start) {
    position_ = end - (end - start + dsp::kBlock - 1) / dsp::kBlock * dsp::kBlock;
  }
  chain_.restart();
}

void Microphone::process_block(dsp::Samples end, Time now) {
  if (is_listening()) {
    dsp::Block block;
    const BlockAnalysis analysis = chain_.process(position_, end, block);
    gate_.start_block(analysis, now - dsp::to_duration(end - position_ - dsp::kBlock));
    pass_gate(block, now);
  } else {
    chain_.train(position_, end);
  }
  position_ += dsp::kBlock;
}

void Microphone::pass_gate(const dsp::Block& block, Time now) {
  std::size_t fed = 0;
  while (!changes_.empty()) {
    const dsp::Samples at = changes_.front().position + chain_.delay() - position_;
    if (at > dsp::kBlock) break;
    const auto until = static_cast<std::size_t>(std::max(at, static_cast<dsp::Samples>(fed)));
    gate_.feed(std::span(block).subspan(fed, until - fed), block.size() - until, now);
    fed = until;
    gate_.set_controls(changes_.front().controls, now);
    changes_.pop_front();
  }
  gate_.feed(std::span(block).subspan(fed), 0, now);
}

void Microphone::handle_starvation(dsp::Samples end, Time now) {
  const bool dead = now - last_input_ > kDeadInput;
  const bool release_waits = changes_.size() > (gate_.key_held() ? 0U : 1U);
  if (!(release_waits && now - last_input_ > kReleaseTimeout) && !(dead && gate_.is_open())) {
    if (dead) apply_all_changes(now);
    return;
  }
  // Past its end the tape reads as silence, which pushes the last words through the denoiser.
  const bool has_speech = gate_.is_open() || changes_.front().position < end;
  while (has_speech && position_ < end + chain_.delay()) process_block(end, now);
  apply_all_changes(now);
  if (dead) gate_.close(now);
  position_ = end;
}

void Microphone::apply_all_changes(Time now) {
  for (const Change& change : changes_) gate_.set_controls(change.controls, now);
  changes_.clear();
}

}  // namespace wilco::capture
