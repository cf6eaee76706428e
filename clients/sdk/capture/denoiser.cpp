#include "clients/sdk/capture/denoiser.h"

#ifdef WILCO_HAVE_RNNOISE
#include <rnnoise.h>
#else
#include <speex/speex_preprocess.h>
#endif

#include <new>

namespace wilco::capture {
namespace {

// A trace of the input covers the holes that a denoiser leaves in speech. Noise still falls by 26 dB.
constexpr float kUntouchedShare = 0.05F;

#ifdef WILCO_HAVE_RNNOISE

constexpr std::string_view kDenoiserName = "rnnoise";
constexpr dsp::Samples kDenoiserDelay = 2 * dsp::kBlock;
constexpr int kBlocksToLearn = 0;

void* create_denoiser() { return rnnoise_create(nullptr); }
void destroy_denoiser(void* state) { rnnoise_destroy(static_cast<DenoiseState*>(state)); }

void denoise(void* state, dsp::Block& block) {
  for (float& sample : block) sample *= 32768;
  rnnoise_process_frame(static_cast<DenoiseState*>(state), block.data(), block.data());
  for (float& sample : block) sample /= 32768;
}

#else

constexpr std::string_view kDenoiserName = "speexdsp";
constexpr dsp::Samples kDenoiserDelay = dsp::kBlock;
constexpr int kBlocksToLearn = 70;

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

Denoiser::Denoiser() : state_(create_denoiser(), destroy_denoiser), blocks_to_learn_(kBlocksToLearn) {
  if (!state_) throw std::bad_alloc();
}

std::string_view Denoiser::name() { return kDenoiserName; }
dsp::Samples Denoiser::delay() { return kDenoiserDelay; }

void Denoiser::process(dsp::Block& block) {
  std::ranges::copy_backward(std::span(inputs_).first(2), inputs_.end());
  inputs_[0] = block;
  denoise(state_.get(), block);
  if (is_learning()) --blocks_to_learn_;
  const dsp::Block& noisy = input_of_last();
  for (std::size_t i = 0; i < block.size(); ++i) block[i] += kUntouchedShare * (noisy[i] - block[i]);
}

const dsp::Block& Denoiser::input_of_last() const { return inputs_[kDenoiserDelay / dsp::kBlock]; }

// Silence pushes the old audio out, and keeps most of what has been learned about the noise.
void Denoiser::restart() {
  for (int i = 0; i < 5; ++i) {
    dsp::Block silence{};
    process(silence);
  }
}

}  // namespace wilco::capture
