#include "services/relay/core/bundle.h"

#include <utility>

namespace wilco::relay {

Bytes Bundle::take(Plaintext& out, Time now) {
  const Time middle = frame_count_ == 0 ? now : first_frame_at_ + (last_frame_at_ - first_frame_at_) / 2;
  out[0] = static_cast<std::uint8_t>(std::clamp<std::int64_t>((now - middle) / wire::kAgeUnit, 0, 0xff));

  std::uint8_t* end = out.data() + kAgeBytes;
  std::size_t copied = 0;
  const auto copy_records_up_to = [&](std::size_t bytes) {
    if (bytes > copied) end = std::copy(&records_[std::exchange(copied, bytes)], &records_[bytes], end);
  };
  for (FrameReference& reference : std::span(frames_).first(frame_count_)) {
    copy_records_up_to(reference.records_before);
    end = reference.frame->write(reference.handle, end);
    reference.frame.reset();
  }
  copy_records_up_to(record_bytes_);
  record_bytes_ = frame_count_ = 0;
  return Bytes(out).first(std::exchange(size_, kAgeBytes));
}

}  // namespace wilco::relay
