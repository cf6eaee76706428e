#include "clients/bench/audio/pesq.h"
#include "clients/bench/audio/reports.h"
#include "clients/sdk/capture/denoiser.h"

namespace wilco::bench {
namespace {

struct NoiseKind {
  const char* name;
  float pole;  // Of a low-pass filter on white noise.
  float snr_db;
};

Pcm with_noise(Pcm speech, const NoiseKind& kind, std::uint32_t& index) {
  Pcm noise(speech.size());
  for (float state = 0; float& sample : noise) sample = state = state * kind.pole + dsp::noise(index++);
  const float gain = dsp::rms(speech) / dsp::rms(noise) * std::pow(10.0F, -kind.snr_db / 20);
  for (std::size_t i = 0; i < speech.size(); ++i) speech[i] += gain * noise[i];
  return speech;
}

// As one transmission.
Pcm denoised(Pcm pcm, capture::Denoiser& denoiser) {
  denoiser.restart();
  pcm.resize((pcm.size() + capture::Denoiser::delay()) / dsp::kBlock * dsp::kBlock);
  for (auto at = pcm.begin(); at != pcm.end(); at += dsp::kBlock) {
    dsp::Block block;
    std::copy_n(at, block.size(), block.begin());
    denoiser.process(block);
    std::ranges::copy(block, at);
  }
  return pcm;
}

}  // namespace

Report noise_report(const AudioOptions& options) {
  const auto pesq = Pesq::find(options.pesq_python);
  if (!pesq) throw std::runtime_error(options.pesq_python + " has no pesq package: give --pesq-python");
  const std::vector<Pcm> speech = load_speech(options.speech);
  std::uint32_t index = options.seed << 24;
  Report rows = Report::array();
  double gains = 0;
  for (const NoiseKind& kind :
       {NoiseKind{"hiss", 0, 5}, {"hiss", 0, 15}, {"fan", 0.95F, 5}, {"fan", 0.95F, 15}}) {
    capture::Denoiser denoiser;
    std::vector<Pcm> noisy;
    std::vector<Pcm> filtered;
    for (const Pcm& clean : speech) {
      noisy.push_back(with_noise(clean, kind, index));
      filtered.push_back(denoised(noisy.back(), denoiser));
    }
    const double before = pesq->score(speech, noisy);
    const double after = pesq->score(speech, filtered);
    rows.push_back(
        {{"noise", kind.name}, {"snr_db", kind.snr_db}, {"pesq_noisy", before}, {"pesq_filtered", after}});
    gains += after - before;
  }
  return {{"noise_filter", capture::Denoiser::name()},
          {"noises", rows},
          {"pesq_gain", gains / static_cast<double>(rows.size())}};
}

}  // namespace wilco::bench
