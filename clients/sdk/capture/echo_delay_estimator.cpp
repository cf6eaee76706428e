#include "clients/sdk/capture/echo_delay_estimator.h"

#include <numbers>
#include <numeric>

namespace wilco::capture {
namespace {

constexpr float kSilentBinPower = 1e-6F;  // White noise at -86 dBFS.
constexpr float kCrossMemory = 0.95F;     // A block.
// Bins and frames overlap, and two voices can share a pitch for a while, so chance reaches 11.
constexpr float kSureScore = 13;
// Two arrivals of about the same strength must not take turns.
constexpr float kScoreToReplace = 1.5F;
constexpr dsp::Samples kPeakReach = 12;  // Clock drift moves a peak by less between two matches.
constexpr float kLeastWeight = 1e-3F;
constexpr std::size_t kLagsSearched = 3;

}  // namespace

Phases Phases::of(const dsp::Spectrum& spectrum) {
  Phases phases;
  for (std::size_t i = 0; i < kCount; ++i) {
    const float scale = 1 / std::sqrt(spectrum.power(kFirstBin + i) + kSilentBinPower);
    phases.re[i] = spectrum.re[kFirstBin + i] * scale;
    phases.im[i] = spectrum.im[kFirstBin + i] * scale;
  }
  phases.weight = (dsp::dot(phases.re, phases.re) + dsp::dot(phases.im, phases.im)) / kCount;
  return phases;
}

Phases Phases::of(dsp::FftFrame frame) {
  static const dsp::FftFrame kHann = [] {
    dsp::FftFrame window;
    for (double i = 0.5; float& value : window) {
      value = static_cast<float>(0.5 - 0.5 * std::cos(2 * std::numbers::pi * i++ / dsp::kFftSize));
    }
    return window;
  }();
  if (dsp::rms(frame) < 1e-6F) return {};
  for (std::size_t i = 0; i < frame.size(); ++i) frame[i] *= kHann[i];
  return of(dsp::fft(frame));
}

void EchoDelayEstimator::Lag::add(const Phases& captured, const Phases& played) {
  for (std::size_t i = 0; i < Phases::kCount; ++i) {
    const float re = captured.re[i] * played.re[i] + captured.im[i] * played.im[i];
    const float im = captured.im[i] * played.re[i] - captured.re[i] * played.im[i];
    cross.re[i] = kCrossMemory * cross.re[i] + re;
    cross.im[i] = kCrossMemory * cross.im[i] + im;
  }
  cross.weight = kCrossMemory * kCrossMemory * cross.weight + captured.weight * played.weight;
  // Against bins far enough away that the window does not couple them.
  constexpr std::size_t kApart = 4;
  const auto low_re = std::span(cross.re).first<Phases::kCount - 8>();
  const auto low_im = std::span(cross.im).first<Phases::kCount - 8>();
  const auto high_re = std::span(cross.re).subspan<kApart>();
  const auto high_im = std::span(cross.im).subspan<kApart>();
  const float along = dsp::dot(low_re, high_re) + dsp::dot(low_im, high_im);
  const float across = dsp::dot(low_re, high_im) - dsp::dot(low_im, high_re);
  promise = std::sqrt(along * along + across * across) / (cross.weight + 0.5F);
}

std::optional<dsp::Samples> EchoDelayEstimator::observe(const Phases& captured, dsp::Samples end) {
  read_reference(end);
  bool fresh = false;
  for (std::size_t lag = 0; lag < kLags; ++lag) {
    const Phases& played = played_[(newest_ + kLags - lag) % kLags];
    const bool sounding = captured.weight * played.weight > kLeastWeight;
    if (sounding || lags_[lag].cross.weight > kLeastWeight) lags_[lag].add(captured, played);
    fresh = fresh || sounding;
  }
  if (!fresh) return std::nullopt;

  Peak peak = best_peak();
  if (peak.score < kSureScore) return std::nullopt;
  if (delay_ && std::abs(peak.delay - *delay_) > kPeakReach) {
    const Peak known = peak_near(*delay_, kPeakReach);
    if (peak.score < kScoreToReplace * known.score) peak = known;
  }
  delay_ = peak.delay;
  return anchor_ - peak.delay;
}

void EchoDelayEstimator::read_reference(dsp::Samples end) {
  const bool follows = read_until_ == end - dsp::kBlock;
  for (dsp::Samples at = end - (follows ? dsp::kBlock : kLongestDelay) + kHop; at <= end; at += kHop) {
    dsp::FftFrame frame;
    reference_.read(at + anchor_ - std::ssize(frame), frame);
    newest_ = (newest_ + 1) % kLags;
    played_[newest_] = Phases::of(frame);
  }
  read_until_ = end;
}

EchoDelayEstimator::Peak EchoDelayEstimator::peak_near(dsp::Samples delay, dsp::Samples reach) const {
  const dsp::Samples lag = std::clamp<dsp::Samples>((delay + kHop / 2) / kHop, 0, kLags - 1);
  const Phases& cross = lags_[lag].cross;
  dsp::Spectrum spectrum;
  std::ranges::copy(cross.re, &spectrum.re[Phases::kFirstBin]);
  std::ranges::copy(cross.im, &spectrum.im[Phases::kFirstBin]);
  const dsp::FftFrame correlation = dsp::inverse_fft(spectrum);
  const float scale = dsp::kFftSize / std::sqrt(2 * Phases::kCount * (cross.weight + 0.3F));
  Peak peak;
  for (dsp::Samples at = delay - reach; at <= delay + reach; ++at) {
    const float score =
        scale * std::abs(correlation[static_cast<std::size_t>(at - lag * kHop) % dsp::kFftSize]);
    if (score > peak.score) peak = {at, score};
  }
  return peak;
}

EchoDelayEstimator::Peak EchoDelayEstimator::best_peak() const {
  std::array<dsp::Samples, kLags> order;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partial_sort(order, order.begin() + kLagsSearched, std::greater{},
                            [this](dsp::Samples lag) { return lags_[lag].promise; });
  Peak best;
  for (const dsp::Samples lag : std::span(order).first<kLagsSearched>()) {
    const Peak peak = peak_near(lag * kHop, kHop);
    if (peak.score > best.score) best = peak;
  }
  return best;
}

}  // namespace wilco::capture
