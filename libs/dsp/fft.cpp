#include "libs/dsp/fft.h"

#include <bit>
#include <numbers>

namespace wilco::dsp {
namespace {

// A real transform is a complex one of half the size, over the even and the odd samples.
constexpr std::size_t kPoints = kFftSize / 2;
constexpr std::size_t kButterflies = kPoints / 2;
constexpr std::size_t kStages = std::countr_zero(kPoints);

using Points = std::array<float, kPoints>;

struct FftTables {
  FftTables() {
    for (std::size_t k = 0; k < kPoints; ++k) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(k) / kFftSize;
      cos[k] = static_cast<float>(std::cos(angle));
      sin[k] = static_cast<float>(-std::sin(angle));
      reversed[k] = static_cast<std::uint16_t>(reversed[k / 2] / 2 + k % 2 * kButterflies);
    }
    for (std::size_t stage = 0; stage < kStages; ++stage) {
      for (std::size_t i = 0; i < kButterflies; ++i) {
        stage_cos[stage][i] = cos[2 * (i >> stage << stage)];
        stage_sin[stage][i] = sin[2 * (i >> stage << stage)];
      }
    }
  }

  Points cos{};
  Points sin{};
  std::array<std::uint16_t, kPoints> reversed{};
  std::array<std::array<float, kButterflies>, kStages> stage_cos{};
  std::array<std::array<float, kButterflies>, kStages> stage_sin{};
};

const FftTables& fft_tables() {
  static const FftTables kTables;
  return kTables;
}

struct ComplexPoints {
  Points re;
  Points im;
};

void run_stage(const FftTables& tables, std::size_t stage, const ComplexPoints& __restrict in,
               ComplexPoints& __restrict out) {
  for (std::size_t i = 0; i < kButterflies; ++i) {
    const float re = in.re[i] - in.re[i + kButterflies];
    const float im = in.im[i] - in.im[i + kButterflies];
    const float cos = tables.stage_cos[stage][i];
    const float sin = tables.stage_sin[stage][i];
    out.re[2 * i] = in.re[i] + in.re[i + kButterflies];
    out.re[2 * i + 1] = re * cos - im * sin;
    out.im[2 * i] = in.im[i] + in.im[i + kButterflies];
    out.im[2 * i + 1] = re * sin + im * cos;
  }
}

// Pease's form, in which every stage has the same shape, and so runs in vectors on any target.
void transform(const FftTables& tables, ComplexPoints& points) {
  static_assert(kStages % 2 == 1);
  ComplexPoints other;
  run_stage(tables, 0, points, other);
  for (std::size_t stage = 1; stage < kStages; stage += 2) {
    run_stage(tables, stage, other, points);
    run_stage(tables, stage + 1, points, other);
  }
  for (std::size_t k = 0; k < kPoints; ++k) {
    points.re[k] = other.re[tables.reversed[k]];
    points.im[k] = other.im[tables.reversed[k]];
  }
}

}  // namespace

void Spectrum::add_product(const Spectrum& a, const Spectrum& b) {
  for (std::size_t k = 0; k < kBins; ++k) {
    const float real = a.re[k] * b.re[k] - a.im[k] * b.im[k];
    const float imaginary = a.re[k] * b.im[k] + a.im[k] * b.re[k];
    re[k] += real;
    im[k] += imaginary;
  }
}

Spectrum fft(const FftFrame& frame) {
  const FftTables& tables = fft_tables();
  ComplexPoints z;
  for (std::size_t i = 0; i < kPoints; ++i) {
    z.re[i] = frame[2 * i];
    z.im[i] = frame[2 * i + 1];
  }
  transform(tables, z);
  Spectrum out;
  out.re[0] = z.re[0] + z.im[0];
  out.re[kPoints] = z.re[0] - z.im[0];
  for (std::size_t k = 1; k < kPoints; ++k) {
    const float odd_re = z.im[k] + z.im[kPoints - k];
    const float odd_im = z.re[kPoints - k] - z.re[k];
    out.re[k] = (z.re[k] + z.re[kPoints - k] + odd_re * tables.cos[k] - odd_im * tables.sin[k]) / 2;
    out.im[k] = (z.im[k] - z.im[kPoints - k] + odd_re * tables.sin[k] + odd_im * tables.cos[k]) / 2;
  }
  return out;
}

// With its parts exchanged on the way in and out, the forward transform is the inverse.
FftFrame inverse_fft(const Spectrum& spectrum) {
  const FftTables& tables = fft_tables();
  ComplexPoints z;
  for (std::size_t k = 0; k < kPoints; ++k) {
    const float re = spectrum.re[k] - spectrum.re[kPoints - k];
    const float im = spectrum.im[k] + spectrum.im[kPoints - k];
    z.im[k] = spectrum.re[k] + spectrum.re[kPoints - k] - (im * tables.cos[k] - re * tables.sin[k]);
    z.re[k] = spectrum.im[k] - spectrum.im[kPoints - k] + (re * tables.cos[k] + im * tables.sin[k]);
  }
  transform(tables, z);
  FftFrame frame;
  for (std::size_t i = 0; i < kPoints; ++i) {
    frame[2 * i] = z.im[i] / kFftSize;
    frame[2 * i + 1] = z.re[i] / kFftSize;
  }
  return frame;
}

Block last_block(const Spectrum& spectrum) {
  const FftFrame frame = inverse_fft(spectrum);
  Block block;
  std::copy(frame.end() - kBlock, frame.end(), block.begin());
  return block;
}

}  // namespace wilco::dsp
