#include "clients/sdk/playout/expand.h"

#include <utility>

namespace wilco::playout {

std::size_t Expand::generate(Decoder& decoder, std::span<float> out) {
  const std::size_t used = waited_ % dsp::kFrame;
  if (used == 0) decoder.conceal(pcm_);
  const std::size_t count = std::min(out.size(), dsp::kFrame - used);
  std::copy_n(&pcm_[used], count, out.begin());
  waited_ += static_cast<dsp::Samples>(count);
  return count;
}

void Expand::count_lost() {
  if (waited_ >= dsp::kFrame) waited_ -= dsp::kFrame;
  ++lost_;
}

void Expand::count_skipped() {
  ++lost_;
  skipped_ = true;
}

void Expand::finish(Decoder& decoder) {
  if (waited_ > 0 || skipped_) {
    const std::size_t used = waited_ % dsp::kFrame;
    if (used == 0) decoder.conceal(pcm_);
    std::shift_left(pcm_.begin(), pcm_.end(), static_cast<std::ptrdiff_t>(used));
    decoder.rewind(lost_);
    needs_merge_ = true;
  }
  waited_ = 0;
  lost_ = 0;
  skipped_ = false;
}

void Expand::merge(std::span<float> pcm) {
  if (pcm.empty() || !std::exchange(needs_merge_, false)) return;
  constexpr std::size_t kOverlap = dsp::milliseconds(3);
  dsp::crossfade(pcm_, pcm.first(std::min(pcm.size(), kOverlap)));
}

}  // namespace wilco::playout
