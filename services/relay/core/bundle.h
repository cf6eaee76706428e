#pragma once

#include "libs/wire/packet.h"
#include "services/relay/core/frame_ring.h"

namespace wilco::relay {

// The plaintext of the next datagram for one client. It refers to its frames, and copies its other records.
class Bundle {
 public:
  using Plaintext = std::array<std::uint8_t, wire::kMaxDownlinkPlaintext>;

  // Only while it is empty.
  void set_max_datagram(std::size_t bytes) {
    limit_ = static_cast<std::uint16_t>(bytes - wire::kDownlinkHeader - crypto::kTagBytes);
  }

  // Both return false, and add nothing, if it is too full.
  bool add(const auto& record) {
    wire::Writer writer(MutableBytes(records_).subspan(record_bytes_, limit_ - size_));
    wire::put_record(writer, record);
    if (!writer.ok()) return false;
    record_bytes_ += writer.size();
    size_ += writer.size();
    return true;
  }
  bool add_frame(const SharedFrame& frame, wire::Handle handle, Time now) {
    if (frame_count_ == frames_.size() || size_ + frame->size() > limit_) return false;
    if (frame_count_ == 0) first_frame_at_ = now;
    last_frame_at_ = now;
    size_ += frame->size();
    frames_[frame_count_++] = {frame, handle, record_bytes_};
    return true;
  }

  // Writes it all in the order that it was added, and empties it.
  Bytes take(Plaintext& out, Time now);

  bool empty() const { return size_ == kAgeBytes; }
  std::size_t frame_count() const { return frame_count_; }
  Time first_frame_at() const { return first_frame_at_; }
  void prefetch_end() const { __builtin_prefetch(frames_.data() + frame_count_, 1); }

 private:
  static constexpr std::uint16_t kAgeBytes = 1;

  struct FrameReference {
    SharedFrame frame;
    wire::Handle handle{};
    std::uint16_t records_before = 0;  // In bytes.
  };

  std::uint16_t limit_ = wire::kMaxDownlinkPlaintext;
  std::uint16_t size_ = kAgeBytes;  // Of the whole plaintext.
  std::uint16_t record_bytes_ = 0;
  std::uint16_t frame_count_ = 0;
  Time first_frame_at_{};
  Time last_frame_at_{};
  std::array<FrameReference, 32> frames_;
  Plaintext records_;
};

}  // namespace wilco::relay
