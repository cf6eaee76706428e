#include "libs/dsp/resampler.h"

#include <speex/speex_resampler.h>

#include <new>
#include <numeric>

namespace wilco::dsp {

Resampler::Resampler(int from_hz, int to_hz, int channels)
    : state_(nullptr, speex_resampler_destroy),
      channels_(channels),
      cycle_{static_cast<std::size_t>(from_hz / std::gcd(from_hz, to_hz)),
             static_cast<std::size_t>(to_hz / std::gcd(from_hz, to_hz))} {
  if (from_hz == to_hz) return;
  state_.reset(speex_resampler_init(channels, from_hz, to_hz, SPEEX_RESAMPLER_QUALITY_DEFAULT, nullptr));
  if (!state_) throw std::bad_alloc();
}

Resampler::Progress Resampler::process(std::span<const float> in, std::span<float> out) {
  if (!state_) {
    const std::size_t count = std::min(in.size(), out.size());
    std::copy_n(in.begin(), count, out.begin());
    return {count / channels_, count / channels_};
  }
  const bool silent = std::ranges::all_of(in, [](float sample) { return sample == 0; });
  if (silent && silence_ > 2 * static_cast<std::size_t>(speex_resampler_get_input_latency(state_.get()))) {
    // Whole cycles of silence would leave the filter just as it is, and an idle client should cost nothing.
    const std::size_t cycles = std::min(in.size() / cycle_.read, out.size() / cycle_.written) / channels_;
    std::fill_n(out.begin(), cycles * cycle_.written * channels_, 0.0F);
    if (cycles > 0) return {cycles * cycle_.read, cycles * cycle_.written};
  }
  auto read = static_cast<spx_uint32_t>(in.size() / channels_);
  auto written = static_cast<spx_uint32_t>(out.size() / channels_);
  speex_resampler_process_interleaved_float(state_.get(), in.data(), &read, out.data(), &written);
  silence_ = silent ? silence_ + read : 0;
  return {read, written};
}

int Resampler::delay() const { return state_ ? speex_resampler_get_output_latency(state_.get()) : 0; }

std::vector<float> resample(std::vector<float> pcm, int from_hz, int to_hz, int channels) {
  if (from_hz == to_hz) return pcm;
  Resampler resampler(from_hz, to_hz, channels);
  const std::size_t frames = (pcm.size() / channels * to_hz + from_hz - 1) / from_hz;
  std::vector<float> out((frames + resampler.delay()) * channels);
  pcm.resize(pcm.size() + (from_hz / 50 + 256) * channels);  // Pushes the end through the filter.
  resampler.process(pcm, out);
  out.erase(out.begin(), out.begin() + resampler.delay() * channels);
  return out;
}

}  // namespace wilco::dsp
