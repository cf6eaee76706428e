#include "clients/sdk/stations/station_buffer.h"

namespace wilco::stations {
namespace {

// Servers send up to a second at a time, so that much must be in hand when each lot comes.
constexpr dsp::Samples kPrefill = dsp::milliseconds(1200);
constexpr dsp::Samples kFarthestBehind = dsp::Tape::kReach - dsp::kBlock;

}  // namespace

void StationBuffer::begin() {
  start_ = kOffAir;
  begun_at_ = left_.end();
  rate_ = 0;
}

void StationBuffer::write(std::span<const float> stereo, int rate) {
  if (rate != rate_) resampler_.emplace(rate, dsp::kRate, 2);
  rate_ = rate;
  std::array<float, 2 * dsp::kBlock> resampled;
  dsp::Block side;
  while (!stereo.empty()) {
    const auto [read, frames] = resampler_->process(stereo, resampled);
    stereo = stereo.subspan(2 * read);
    for (const int channel : {1, 0}) {  // The left's end speaks for both.
      for (std::size_t i = 0; i < frames; ++i) side[i] = resampled[2 * i + channel];
      (channel == 0 ? left_ : right_).write(std::span(side).first(frames));
    }
  }
}

void StationBuffer::read(std::span<float> left, std::span<float> right) {
  const dsp::Samples start = start_;
  const dsp::Samples end = left_.end();
  dsp::Samples position = std::max(played_.load(), start);
  if (start == kOffAir || position != played_) flowing_ = false;
  if (end - position > kFarthestBehind) {
    position = end - kPrefill;
    flowing_ = false;
  }
  if (start == kOffAir || (!flowing_ && end - position < kPrefill)) return;

  const bool runs_dry = end - position < 2 * std::ssize(left);
  left_.read(position, left);
  right_.read(position, right);
  if (!flowing_ || runs_dry) {
    for (const auto side : {left, right}) dsp::ramp(side, flowing_ ? 1 : 0, runs_dry ? 0 : 1);
  }
  flowing_ = !runs_dry;
  played_ = std::min(end, position + std::ssize(left));
}

}  // namespace wilco::stations
