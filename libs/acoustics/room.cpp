#include "libs/acoustics/room.h"

#include "libs/dsp/biquad.h"

namespace wilco::acoustics {
namespace {

float between_samples(std::span<const float> pcm, double position) {
  const auto whole = static_cast<std::ptrdiff_t>(position);
  if (whole < 2 || whole + 3 >= std::ssize(pcm)) return 0;
  // Lagrange's polynomial through six samples.
  constexpr std::array<double, 6> kDenominators{-120, 24, -12, 12, -24, 120};
  const double x = position - static_cast<double>(whole - 2);
  double sum = 0;
  for (int tap = 0; tap < 6; ++tap) {
    double weight = 1 / kDenominators[tap];
    for (int other = 0; other < 6; ++other) weight *= other == tap ? 1 : x - other;
    sum += weight * pcm[whole - 2 + tap];
  }
  return static_cast<float>(sum);
}

std::vector<float> saturated(std::span<const float> pcm, float drive) {
  std::vector<float> out(pcm.size());
  std::ranges::transform(pcm, out.begin(), [drive](float sample) { return dsp::soft_clip(drive * sample); });
  return out;
}

}  // namespace

std::vector<float> echo_in(const AcousticRoom& room, std::span<const float> played) {
  const float span_ms = 0.76F * room.reverb_ms;  // By then they are 46 dB down.
  const auto reflections = static_cast<std::uint32_t>(std::lround(1.2F * room.reverb_ms));
  std::vector<float> in_room(played.size() + dsp::milliseconds(std::lround(room.delay_ms + span_ms) + 10));
  for (std::uint32_t path = 0; path <= reflections; ++path) {
    const std::uint32_t index = (room.seed << 16) + 2 * path;
    const float after_ms = path == 0 ? 0 : 2 + span_ms / 2 * (dsp::noise(index) + 1);
    const float gain =
        path == 0 ? room.direct : 0.12F * dsp::noise(index + 1) * std::pow(0.001F, after_ms / room.reverb_ms);
    float* out = &in_room[static_cast<std::size_t>((room.delay_ms + after_ms) * dsp::milliseconds(1))];
    for (std::size_t i = 0; i < played.size(); ++i) out[i] += gain * played[i];
  }
  dsp::Biquad speaker;
  speaker.tune(dsp::Biquad::high_pass(room.low_cut_hz));
  speaker.process(in_room);
  std::vector<float> heard(played.size());
  for (double i = 0; float& sample : heard) sample = between_samples(in_room, i++ * (1 - room.ppm * 1e-6));
  return heard;
}

float distortion_of(std::span<const float> out, std::span<const float> in) {
  const double along = dsp::dot(out, in);
  const double explained = along * along / dsp::dot(in, in);
  return static_cast<float>(std::sqrt(std::max(dsp::dot(out, out) / explained - 1, 0.0)));
}

std::vector<float> overdriven(std::span<const float> played, float distortion) {
  if (distortion == 0) return {played.begin(), played.end()};
  float low = 0.1F;
  float high = 1000;
  std::vector<float> out;
  for (int step = 0; step < 12; ++step) {
    const float drive = std::sqrt(low * high);
    out = saturated(played, drive);
    (distortion_of(out, played) < distortion ? low : high) = drive;
  }
  const float gain = dsp::rms(played) / dsp::rms(out);
  for (float& sample : out) sample *= gain;
  return out;
}

}  // namespace wilco::acoustics
