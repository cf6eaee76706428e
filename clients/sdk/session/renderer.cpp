#include "clients/sdk/session/renderer.h"

namespace wilco::sdk {
namespace {

// The resampler can overshoot the limiter's ceiling a little.
void store_sample(float sample, float& out) { out = std::clamp(sample, -1.0F, 1.0F); }
void store_sample(float sample, std::int16_t& out) { out = dsp::to_int16(sample); }

}  // namespace

Renderer::Renderer(Exchange& exchange, SoundTable& sounds, Format format, int max_talkers)
    : exchange_(exchange),
      sounds_(sounds),
      voices_(exchange, max_talkers),
      format_(format),
      resampler_(dsp::kRate, format.rate, 2) {}

void Renderer::set_format(Format format) {
  resampler_ = dsp::Resampler(dsp::kRate, format.rate, 2);
  format_ = format;
}

void Renderer::pull(std::span<float> pcm, TalkerSink* sink, Time now) { pull_as(pcm, sink, now); }
void Renderer::pull(std::span<std::int16_t> pcm, TalkerSink* sink, Time now) { pull_as(pcm, sink, now); }

dsp::Samples Renderer::at_mix_rate(std::size_t frames) const {
  return (static_cast<dsp::Samples>(frames) * dsp::kRate + format_.rate - 1) / format_.rate;
}

template <typename Sample>
void Renderer::pull_as(std::span<Sample> pcm, TalkerSink* sink, Time now) {
  const auto channels = static_cast<std::size_t>(format_.channels);
  std::ranges::fill(pcm, Sample{});
  if (pcm.size() < channels) return;

  scene_ = exchange_.scene.get();
  scene_.mix.mono = scene_.mix.mono || channels == 1;
  sink_ = sink;
  pulled_at_ = now;
  pull_start_ = exchange_.played.end();
  voices_.receive(pull_start_, pull_size_, now);
  pull_size_ = at_mix_rate(pcm.size() / channels);

  while (pcm.size() >= channels) {
    const std::span<const float> stereo = next_output(pcm.size() / channels);
    const std::size_t frames = stereo.size() / 2;
    for (std::size_t side = 0; side < std::min<std::size_t>(channels, 2); ++side) {
      for (std::size_t i = 0; i < frames; ++i) store_sample(stereo[2 * i + side], pcm[i * channels + side]);
    }
    pcm = pcm.subspan(frames * channels);
  }
  exchange_.pull_size.store(pull_size_, std::memory_order_relaxed);
  exchange_.music_gain.store(mixer_.duck_gain(), std::memory_order_relaxed);
  exchange_.limiter_gain.store(mixer_.limiter_gain(), std::memory_order_relaxed);
}

std::span<const float> Renderer::next_output(std::size_t most_frames) {
  if (unread_.empty()) mix_block(std::min<dsp::Samples>(dsp::kBlock, at_mix_rate(most_frames)));
  const auto room = std::span(output_).first(std::min(output_.size(), 2 * most_frames));
  const auto [read, written] = resampler_.process(unread_, room);
  unread_ = unread_.subspan(2 * read);
  return room.first(2 * written);
}

void Renderer::mix_block(std::size_t frames) {
  const dsp::Samples position = exchange_.played.end();
  // A frame must be here when the pull that it starts in begins. Unless pulls keep in step with frames, that
  // can be a whole pull before it plays.
  const dsp::Samples now = dsp::kFrame % pull_size_ == 0 ? pull_start_ : position - pull_size_;

  mixer_.begin(frames, scene_.mix);
  dsp::Block taken_buffer{};
  const auto taken = std::span(taken_buffer).first(frames);
  voices_.render(mixer_,
                 {frames, static_cast<std::size_t>(position - pull_start_), now, scene_.depth, sink_, taken});
  if (sink_ != nullptr && dsp::rms(taken) > 0)
    exchange_.audible_blocks.fetch_add(1, std::memory_order_relaxed);
  exchange_.taken.write(taken);
  sounds_.render(mixer_, frames, scene_, pulled_at_);
  dsp::Block centre{};
  if (mixer_.finish()) {
    for (std::size_t i = 0; i < frames; ++i) {
      mixed_[2 * i] = mixer_.left()[i];
      mixed_[2 * i + 1] = mixer_.right()[i];
      centre[i] = (mixed_[2 * i] + mixed_[2 * i + 1]) / 2;
    }
    exchange_.audible_blocks.fetch_add(1, std::memory_order_relaxed);
  } else {
    mixed_.fill(0);
  }
  exchange_.played.write(std::span(centre).first(frames));
  unread_ = std::span(mixed_).first(2 * frames);
}

}  // namespace wilco::sdk
