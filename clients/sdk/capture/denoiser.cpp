#include "clients/sdk/capture/denoiser.h"

#ifdef WILCO_HAVE_RENAMENOISE
#include <renamenoise.h>
#else
#include <speex/speex_preprocess.h>
#endif

#include <new>
#include <utility>

namespace wilco::capture {
namespace {

// A trace of the input covers the holes that a denoiser leaves in speech. Noise still falls by 26 dB.
constexpr float kUntouchedShare = 0.05F;
constexpr float kDryRelease = 0.85F;  // A block. It bridges a break in a note.

#ifdef WILCO_HAVE_RENAMENOISE

constexpr std::string_view kDenoiserName = "rnnoise";

void* create_denoiser() { return renamenoise_create(nullptr); }
void destroy_denoiser(void* state) { renamenoise_destroy(static_cast<ReNameNoiseDenoiseState*>(state)); }

void denoise(void* state, dsp::Block& block) {
  for (float& sample : block) sample *= 32768;
  renamenoise_process_frame(static_cast<ReNameNoiseDenoiseState*>(state), block.data(), block.data());
  for (float& sample : block) sample /= 32768;
}

#else

constexpr std::string_view kDenoiserName = "speexdsp";

void* create_denoiser() { return speex_preprocess_state_init(dsp::kBlock, dsp::kRate); }
void destroy_denoiser(void* state) {
  speex_preprocess_state_destroy(static_cast<SpeexPreprocessState*>(state));
}

void denoise(void* state, dsp::Block& block) {
  std::array<std::int16_t, dsp::kBlock> pcm{};
  std::ranges::transform(block, pcm.begin(), dsp::to_int16);
  speex_preprocess_run(static_cast<SpeexPreprocessState*>(state), pcm.data());
  std::ranges::transform(pcm, block.begin(), [](std::int16_t sample) { return dsp::to_unit(sample); });
}

#endif

}  // namespace

Denoiser::Denoiser() : state_(create_denoiser(), destroy_denoiser), dry_share_(kUntouchedShare) {
  if (!state_) throw std::bad_alloc();
}

std::string_view Denoiser::name() { return kDenoiserName; }

void Denoiser::process(dsp::Block& block, float share_to_keep) {
  dsp::Block removed = std::exchange(last_input_, block);
  denoise(state_.get(), block);
  wiener_.process(last_input_, block);
  const float kept = dsp::rms(block) / (dsp::rms(removed) + 1e-9F);
  const float missing = (std::sqrt(share_to_keep) - kept) / std::max(1 - kept, 0.1F);
  const float dry_share = std::clamp(std::max(missing, dry_share_ * kDryRelease), kUntouchedShare, 1.0F);
  for (std::size_t i = 0; i < block.size(); ++i) removed[i] -= block[i];
  dsp::ramp(removed, std::exchange(dry_share_, dry_share), dry_share);
  for (std::size_t i = 0; i < block.size(); ++i) block[i] += removed[i];
}

// Silence pushes the old audio out, and keeps most of what has been learned about the noise.
void Denoiser::restart() {
  for (int i = 0; i < 5; ++i) {
    dsp::Block silence{};
    denoise(state_.get(), silence);
  }
  wiener_.restart();
  last_input_ = {};
  dry_share_ = kUntouchedShare;
}

}  // namespace wilco::capture
