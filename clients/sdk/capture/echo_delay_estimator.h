#pragma once

#include <optional>
#include <vector>

#include "libs/dsp/fft.h"
#include "libs/dsp/tape.h"

namespace wilco::capture {

// The phases of a frame in the band that speech fills and small speakers play: 190 Hz to 6.2 kHz. Each bin
// has a magnitude of 1, or less where it is close to silence.
struct Phases {
  static constexpr std::size_t kFirstBin = 4;
  static constexpr std::size_t kCount = 128;

  static Phases of(const dsp::Spectrum& spectrum);
  // Under a Hann window.
  static Phases of(dsp::FftFrame frame);

  std::array<float, kCount> re{};
  std::array<float, kCount> im{};
  float weight = 0;  // The mean squared magnitude.
};

// Finds where on a reference's tape the microphone's echo comes from, if it has any, by cross-correlation
// with the phase transform (GCC-PHAT; Knapp and Carter, 1976). Phases match within a syllable, where levels
// would need a sentence.
class EchoDelayEstimator {
 public:
  static constexpr dsp::Samples kLongestDelay = dsp::milliseconds(640);

  // `anchor` is the offset of an echo with no delay. An offset is a position on the reference's tape, less
  // that of its echo on the captured one.
  EchoDelayEstimator(const dsp::Tape& reference, dsp::Samples anchor)
      : reference_(reference), anchor_(anchor) {}

  // `captured` is the frame that ends at `end` of the captured tape. Returns the offset of the strongest
  // arrival, while the match is beyond chance.
  std::optional<dsp::Samples> observe(const Phases& captured, dsp::Samples end);
  // Lets that frame pass, at little cost.
  void skip(dsp::Samples end) { read_reference(end); }

 private:
  static constexpr dsp::Samples kHop = dsp::kBlock / 2;
  static constexpr std::size_t kLags = kLongestDelay / kHop;

  // The running cross-spectrum with the reference as it was some hops earlier.
  struct Lag {
    void add(const Phases& captured, const Phases& played);

    Phases cross;       // Its weight is the variance that chance would give a bin.
    float promise = 0;  // How straight its phase is: a cheap sign that it holds a peak.
  };
  struct Peak {
    dsp::Samples delay = 0;
    float score = 0;  // In standard deviations of chance.
  };

  void read_reference(dsp::Samples end);
  Peak peak_near(dsp::Samples delay, dsp::Samples reach) const;
  Peak best_peak() const;

  const dsp::Tape& reference_;
  dsp::Samples anchor_;
  std::optional<dsp::Samples> read_until_;
  std::vector<Phases> played_ = std::vector<Phases>(kLags);  // A ring.
  std::size_t newest_ = 0;
  std::vector<Lag> lags_ = std::vector<Lag>(kLags);
  std::optional<dsp::Samples> delay_;
};

}  // namespace wilco::capture
