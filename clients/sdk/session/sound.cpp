#include <numbers>

#include "clients/sdk/session/checks.h"
#include "libs/dsp/downmix.h"
#include "libs/dsp/resampler.h"
#include "wilco/audio.h"

namespace wilco::sdk {
namespace {

static_assert(kSampleRate == dsp::kRate);

std::vector<float> downmixed(std::span<const float> pcm, int channels) {
  std::vector<float> mono(pcm.size() / channels);
  dsp::Downmix downmix(channels);
  for (std::size_t at = 0; at < mono.size(); at += dsp::kBlock) {
    const std::size_t count = std::min<std::size_t>(dsp::kBlock, mono.size() - at);
    downmix.process(pcm.subspan(at * channels, count * channels), std::span(mono).subspan(at, count));
  }
  return mono;
}

template <typename Sample>
Result<std::vector<float>> convert_recording(std::span<const Sample> pcm, Format& format) {
  WILCO_TRY(check_range("a sound's rate", format.rate, 1'000, 768'000));
  WILCO_TRY(check_range("a sound's channel count", format.channels, 1, 255));
  const std::size_t frames = pcm.size() / format.channels;
  if (frames == 0) return bad_argument("the sound has no samples");
  if (std::chrono::seconds(frames / format.rate) > Sound::kLongest) {
    return Error{ErrorCode::kLimitReached, "a sound can be at most an hour long"};
  }
  std::vector<float> samples(frames * format.channels);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = dsp::to_unit(pcm[i]);
  if (format.channels > 2) {
    samples = downmixed(samples, format.channels);
    format.channels = 1;
  }
  return dsp::resample(std::move(samples), format.rate, dsp::kRate, format.channels);
}

}  // namespace

Sound::Sound(std::vector<float> samples, int channels)
    : samples_(std::make_shared<const std::vector<float>>(std::move(samples))), channels_(channels) {}

Result<Sound> Sound::from_pcm(std::span<const float> pcm, Format format) {
  auto samples = convert_recording(pcm, format);
  if (!samples.ok()) return samples.error();
  return Sound(*std::move(samples), format.channels);
}

Result<Sound> Sound::from_pcm(std::span<const std::int16_t> pcm, Format format) {
  auto samples = convert_recording(pcm, format);
  if (!samples.ok()) return samples.error();
  return Sound(*std::move(samples), format.channels);
}

Result<Sound> Sound::tone(float hz, std::chrono::milliseconds length) {
  WILCO_TRY(check_range("a tone's frequency", hz, 20, 20'000));
  WILCO_TRY(check_range("a tone's length in milliseconds", static_cast<double>(length.count()), 1, 10'000));
  std::vector<float> samples(dsp::milliseconds(length.count()));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] =
        0.25F * static_cast<float>(std::sin(2 * std::numbers::pi * hz * static_cast<double>(i) / dsp::kRate));
  }
  const std::size_t edge = std::min<std::size_t>(dsp::milliseconds(5), samples.size() / 2);
  dsp::ramp(std::span(samples).first(edge), 0, 1);
  dsp::ramp(std::span(samples).last(edge), 1, 0);
  return Sound(std::move(samples), 1);
}

std::chrono::microseconds Sound::duration() const {
  return std::chrono::round<std::chrono::microseconds>(dsp::to_duration(std::ssize(*samples_) / channels_));
}

Sound Sound::to_mono() const { return channels_ == 1 ? *this : Sound(downmixed(samples(), channels_), 1); }

}  // namespace wilco::sdk
