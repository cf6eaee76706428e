#pragma once

#include <mpg123.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace wilco::mp3 {

// MP3 through libmpg123's feed interface. That needs no seeking and trusts no header's length, so it takes a
// stream that starts in mid-frame, and files that were joined.
//
// Any data has bytes that look like a frame. So frames are held back until several have followed each other
// with no gap; from then on the stream is known to be MP3, and all are passed on.
class Mp3Decoder {
 public:
  // Interleaved samples. The format may change from one call to the next.
  using Take = std::function<void(std::span<const float> pcm, int rate, int channels)>;

  // `channels` is MPG123_STEREO, with MPG123_MONO if mono is to stay mono.
  Mp3Decoder(int channels, Take take) : take_(std::move(take)) {
    if (!handle_) throw std::bad_alloc();
    mpg123_param(handle_.get(), MPG123_ADD_FLAGS, MPG123_QUIET | MPG123_SKIP_ID3V2, 0);
    mpg123_param(handle_.get(), MPG123_RESYNC_LIMIT, -1, 0);
    mpg123_format_none(handle_.get());
    mpg123_format2(handle_.get(), 0, channels, MPG123_ENC_FLOAT_32);
    mpg123_open_feed(handle_.get());
  }

  // False if the stream is damaged beyond going on.
  bool feed(std::span<const std::uint8_t> bytes) {
    fed_ += std::ssize(bytes);
    for (int result = mpg123_feed(handle_.get(), bytes.data(), bytes.size());;) {
      if (result == MPG123_NEED_MORE || result == MPG123_DONE) return true;
      if (result != MPG123_OK && result != MPG123_NEW_FORMAT) return false;
      unsigned char* audio = nullptr;
      std::size_t size = 0;
      result = mpg123_decode_frame(handle_.get(), nullptr, &audio, &size);
      if (result == MPG123_OK) on_frame({reinterpret_cast<const float*>(audio), size / sizeof(float)});
    }
  }

  // At the end of the data. A click may be too short to have proved itself.
  void finish() {
    if (fed_ == next_frame_at_ || fed_ == next_frame_at_ + kId3v1Bytes) release();
  }

 private:
  static constexpr int kConvincingFrames = 3;
  static constexpr int kId3v1Bytes = 128;

  void on_frame(std::span<const float> pcm) {
    mpg123_frameinfo frame{};
    mpg123_info(handle_.get(), &frame);
    const std::int64_t at = mpg123_framepos(handle_.get());
    if (frames_in_a_row_ < kConvincingFrames && at != next_frame_at_) {
      frames_in_a_row_ = 0;
      held_.clear();
    }
    next_frame_at_ = at + frame.framesize;
    frames_in_a_row_ = std::min(frames_in_a_row_ + 1, kConvincingFrames);
    mpg123_getformat(handle_.get(), &rate_, &channels_, nullptr);
    held_.insert(held_.end(), pcm.begin(), pcm.end());
    if (frames_in_a_row_ == kConvincingFrames) release();
  }

  void release() {
    held_.resize(held_.size() - held_.size() % std::max(channels_, 1));
    if (!held_.empty()) take_(held_, static_cast<int>(rate_), channels_);
    held_.clear();
  }

  Take take_;
  std::unique_ptr<mpg123_handle, void (*)(mpg123_handle*)> handle_{mpg123_new(nullptr, nullptr),
                                                                   mpg123_delete};
  std::int64_t fed_ = 0;
  std::int64_t next_frame_at_ = -1;
  int frames_in_a_row_ = 0;
  std::vector<float> held_;
  long rate_ = 0;
  int channels_ = 0;
};

}  // namespace wilco::mp3
