#include "clients/sdk/capture/echo_canceller.h"

namespace wilco::capture {
namespace {

constexpr dsp::Samples kGameReferenceTimeout = dsp::milliseconds(500);
constexpr float kSuspectGain = 0.01F;
constexpr float kHarmfulError = 4;  // Its power, over the microphone's.
constexpr float kAboveBackground = 3;

}  // namespace

EchoCanceller::EchoCanceller(const EchoReferences& references)
    : game_(references.game),
      paths_{EchoPath(references.mixed), EchoPath(references.taken), EchoPath(references.game)} {}

std::span<EchoPath> EchoCanceller::paths_in_use(dsp::Samples end) {
  if (const dsp::Samples game_end = game_.end(); game_end != std::exchange(game_end_, game_end)) {
    game_advanced_at_ = end;
  }
  const bool game_gives_all = game_advanced_at_ && end - *game_advanced_at_ < kGameReferenceTimeout;
  return game_gives_all ? std::span(paths_).last(1) : std::span(paths_).first(2);
}

bool EchoCanceller::process(dsp::Block& block, dsp::Samples position, dsp::Samples end) {
  dsp::slide(captured_, block);
  const float level = dsp::rms(block);
  quietest_ = std::clamp(level, 1e-4F, quietest_ * 1.01F);
  const std::span<EchoPath> paths = paths_in_use(end);
  for (EchoPath& path : paths) {
    path.observe({position, end, captured_, level, level > kAboveBackground * quietest_});
  }
  const bool only_echo = cancel(paths, block, position);

  const bool suspect = std::ranges::any_of(paths, &EchoPath::is_suspect);
  const float gain = suspect ? kSuspectGain : 1;
  dsp::ramp(block, std::min(gain, std::exchange(suspect_gain_, gain)), gain);
  return only_echo || suspect;
}

void EchoCanceller::listen(dsp::Block block) {
  emphasis_.process(block);
  suppressor_.listen(block);
}

bool EchoCanceller::cancel(std::span<EchoPath> paths, dsp::Block& block, dsp::Samples position) {
  if (std::ranges::none_of(paths, &EchoPath::model)) {
    listen(block);
    return false;
  }
  dsp::Block captured = block;
  emphasis_.process(captured);
  dsp::Block error = captured;
  dsp::Block echo{};
  for (EchoPath& path : paths) {
    if (path.model() == nullptr) continue;
    const dsp::Block& predicted = path.model()->predict(position);
    for (std::size_t i = 0; i < echo.size(); ++i) echo[i] += predicted[i];
  }
  for (std::size_t i = 0; i < error.size(); ++i) error[i] -= echo[i];

  const float captured_power = dsp::dot(captured, captured);
  // No near voice can make the prediction do harm.
  const bool changed =
      suppressor_.analyse(error, echo) || dsp::dot(error, error) > kHarmfulError * captured_power + 1e-6F;
  dsp::PowerSpectrum misadjustment{};
  for (EchoPath& path : paths) {
    if (path.model() == nullptr) continue;
    if (changed || path.has_moved()) path.model()->doubt(captured_power);
    path.model()->add_misadjustment(misadjustment);
    path.model()->adapt(error, captured_power);
  }
  const bool only_echo = suppressor_.suppress(error, misadjustment);

  // Only what was removed is de-emphasised, so the rest does not depend on that filter's state.
  for (std::size_t i = 0; i < error.size(); ++i) captured[i] -= error[i];
  de_emphasis_.process(captured);
  for (std::size_t i = 0; i < block.size(); ++i) block[i] -= captured[i];
  return only_echo;
}

}  // namespace wilco::capture
