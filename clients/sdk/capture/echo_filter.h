#pragma once

#include <vector>

#include "libs/dsp/fft.h"

namespace wilco::capture {

// The spectra of a signal's latest frames, one block apart.
class SpectrumHistory {
 public:
  explicit SpectrumHistory(std::size_t length) : spectra_(length) {}

  void push(const dsp::Block& block) {
    dsp::slide(frame_, block);
    newest_ = (newest_ + size() - 1) % size();
    spectra_[newest_] = dsp::fft(frame_);
  }
  const dsp::Spectrum& operator[](std::size_t age) const { return spectra_[(newest_ + age) % size()]; }
  std::size_t size() const { return spectra_.size(); }

 private:
  dsp::FftFrame frame_{};
  std::vector<dsp::Spectrum> spectra_;
  std::size_t newest_ = 0;
};

// A room's impulse response, learned by a partitioned-block frequency-domain Kalman filter (Kuech, Mabande
// and Enzner, 2014). Each weight carries its own uncertainty, and moves by the share of the error that this
// could explain. So it learns at full speed while it knows little, and a near voice hardly moves it
// afterwards.
class EchoFilter {
 public:
  static constexpr std::size_t kPartitions = 20;  // Of one block each.

  // `volatility` is the share of the response's power that is expected to change in each block.
  explicit EchoFilter(float volatility) : volatility_(volatility) {}

  // The echo of the newest block. A shorter history gives only the early part of it.
  dsp::Block predict(const SpectrumHistory& reference) const;
  // `error` is what was left of the microphone's block after that prediction.
  void adapt(const SpectrumHistory& reference, const dsp::Block& error);

  // The response may now be off by as much as a room with this power gain.
  void doubt(float power_gain);
  void copy_response(const EchoFilter& other) { weights_ = other.weights_; }
  void copy_uncertainty(const EchoFilter& other) { uncertainty_ = other.uncertainty_; }

  // Adds the power that its uncertainty is expected to leave in the newest block's spectrum.
  void add_misadjustment(const SpectrumHistory& reference, dsp::PowerSpectrum& power) const;

 private:
  void constrain(std::size_t partition);

  float volatility_;
  std::vector<dsp::Spectrum> weights_ = std::vector<dsp::Spectrum>(kPartitions);
  std::vector<dsp::PowerSpectrum> uncertainty_ = std::vector<dsp::PowerSpectrum>(kPartitions);
  dsp::PowerSpectrum error_power_{};
  std::size_t turn_ = 0;
};

}  // namespace wilco::capture
