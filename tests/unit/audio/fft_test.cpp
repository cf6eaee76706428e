#include "libs/dsp/fft.h"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>

#include "tests/signals/signals.h"

namespace wilco::testing {
namespace {

TEST(Fft, AgreesWithTheDefinitionAndItsInverse) {
  dsp::FftFrame frame;
  std::copy_n(white_noise(30, 0.3F).begin(), frame.size(), frame.begin());
  const dsp::Spectrum spectrum = dsp::fft(frame);
  for (std::size_t k = 0; k < dsp::kBins; ++k) {
    std::complex<double> sum;
    for (std::size_t i = 0; i < frame.size(); ++i) {
      sum += double{frame[i]} *
             std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(i * k) / dsp::kFftSize);
    }
    ASSERT_LT(std::abs(sum - std::complex<double>(spectrum.re[k], spectrum.im[k])), 1e-4) << k;
  }
  const dsp::FftFrame back = dsp::inverse_fft(spectrum);
  for (std::size_t i = 0; i < frame.size(); ++i) ASSERT_NEAR(back[i], frame[i], 1e-6) << i;
}

}  // namespace
}  // namespace wilco::testing
