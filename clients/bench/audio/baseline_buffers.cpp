#include <opus.h>
#include <speex/speex_jitter.h>

#include <memory>
#include <stdexcept>

#include "clients/bench/audio/buffers.h"

namespace wilco::bench {
namespace {

// Writes one transmission's Playback. Its clock is the length of what has been played.
class Recorder {
 public:
  explicit Recorder(const Delivery& delivery)
      : delivery_(delivery), opus_(opus_decoder_create(dsp::kRate, 1, nullptr), opus_decoder_destroy) {
    playback_.played_at.resize(delivery.frames.size());
  }

  dsp::Samples now() const { return delivery_.first_pull + std::ssize(playback_.pcm); }

  void wait(bool in_speech) {
    extend(dsp::kBlock);
    if (in_speech) playback_.concealing += dsp::kBlock;
  }

  // Returns its level.
  float play(std::size_t tick) {
    playback_.played_at[tick] = now();
    const ByteVector& frame = delivery_.frames[tick];
    return decode(frame.data(), static_cast<int>(frame.size()), dsp::kFrame);
  }

  void conceal(int count) {
    playback_.concealing += count;
    decode(nullptr, 0, count);
  }

  Playback finish() { return std::move(playback_); }

 private:
  std::span<float> extend(std::size_t count) {
    playback_.pcm.resize(playback_.pcm.size() + count);
    return std::span(playback_.pcm).last(count);
  }

  float decode(const std::uint8_t* bytes, int size, int count) {
    const auto pcm = extend(count);
    if (opus_decode_float(opus_.get(), bytes, size, pcm.data(), count, 0) != count) {
      throw std::runtime_error("Opus refused its own frame");
    }
    return dsp::rms(pcm);
  }

  const Delivery& delivery_;
  std::unique_ptr<OpusDecoder, void (*)(OpusDecoder*)> opus_;
  Playback playback_;
};

// Starts 60 ms after the first frame to arrive, and never adapts.
class FixedBuffer {
 public:
  Playback play(const Delivery& delivery) {
    Recorder recorder(delivery);
    if (delivery.arrivals.empty()) return recorder.finish();
    std::vector<std::optional<dsp::Samples>> arrival(delivery.frames.size());
    for (const auto& [at, tick] : delivery.arrivals) arrival[tick] = at;
    const auto [first_at, first_tick] = delivery.arrivals.front();
    const std::size_t start = first_tick - std::min<std::size_t>(first_tick, 3);
    while (recorder.now() < first_at + static_cast<dsp::Samples>(3 - (first_tick - start)) * dsp::kFrame)
      recorder.wait(false);
    for (std::size_t tick = start; tick < arrival.size(); ++tick) {
      if (arrival[tick] && *arrival[tick] <= recorder.now()) {
        recorder.play(tick);
      } else {
        recorder.conceal(dsp::kFrame);
      }
    }
    return recorder.finish();
  }
};

// speexdsp's buffer, driven by Mumble's rules: 10 ms steps and margin; a new buffer for each transmission and
// after 110 ms of misses; a prefill up to the talker's recent peak; adjustments only on misses and in quiet.
class SpeexBuffer {
 public:
  Playback play(const Delivery& delivery) {
    Recorder recorder(delivery);
    jitter_.reset();
    bool has_spoken = false;
    for (auto next = delivery.arrivals.begin(); jitter_ || next != delivery.arrivals.end();) {
      for (; next != delivery.arrivals.end() && next->at <= recorder.now(); ++next) put(next->tick);
      if (!jitter_ || is_prefilling()) {
        recorder.wait(has_spoken);
        continue;
      }
      has_spoken = true;
      if (step(recorder) == delivery.frames.size() - 1) break;
    }
    return recorder.finish();
  }

 private:
  static constexpr int kMostMisses = 10;
  static constexpr int kLongestPrefill = 20;

  void put(std::size_t tick) {
    if (!jitter_) {
      jitter_.reset(jitter_buffer_init(dsp::kBlock));
      int margin = dsp::kBlock;
      jitter_buffer_ctl(jitter_.get(), JITTER_BUFFER_SET_MARGIN, &margin);
      misses_ = 0;
      started_ = false;
    }
    const JitterBufferPacket packet{reinterpret_cast<char*>(&tick), sizeof tick,
                                    static_cast<spx_uint32_t>(tick * dsp::kFrame), dsp::kFrame};
    jitter_buffer_put(jitter_.get(), &packet);
  }

  float available() {
    int count = 0;
    jitter_buffer_ctl(jitter_.get(), JITTER_BUFFER_GET_AVAILABLE_COUNT, &count);
    return static_cast<float>(count);
  }

  bool is_prefilling() {
    started_ = started_ || available() >= std::round(peak_available_) || ++misses_ >= kLongestPrefill;
    return !started_;
  }

  // Plays a frame and returns its tick, or conceals 10 ms.
  std::optional<std::size_t> step(Recorder& recorder) {
    const float held = available();
    std::size_t tick = 0;
    JitterBufferPacket packet{reinterpret_cast<char*>(&tick), sizeof tick};
    spx_int32_t offset = 0;
    if (jitter_buffer_get(jitter_.get(), &packet, dsp::kBlock, &offset) != JITTER_BUFFER_OK) {
      jitter_buffer_update_delay(jitter_.get(), nullptr, nullptr);
      recorder.conceal(dsp::kBlock);
      jitter_buffer_tick(jitter_.get());
      if (++misses_ > kMostMisses) jitter_.reset();
      return std::nullopt;
    }
    misses_ = 0;
    peak_available_ = held >= peak_available_ ? held : peak_available_ * 0.99F;
    if (is_quiet(recorder.play(tick))) jitter_buffer_update_delay(jitter_.get(), nullptr, nullptr);
    jitter_buffer_tick(jitter_.get());
    jitter_buffer_tick(jitter_.get());
    return tick;
  }

  bool is_quiet(float level) {
    const bool between = level > softest_ && level < loudest_;
    loudest_ = between ? loudest_ * 0.99F : std::max(loudest_, level);
    softest_ = between ? softest_ + level * 1e-4F : std::min(softest_, level);
    return level < softest_ + (loudest_ - softest_) / 100;
  }

  std::unique_ptr<JitterBuffer, void (*)(JitterBuffer*)> jitter_{nullptr, jitter_buffer_destroy};
  int misses_ = 0;
  bool started_ = false;
  float peak_available_ = 0;
  float softest_ = 0;
  float loudest_ = 0;
};

}  // namespace

std::vector<Playback> play_speexdsp(const std::vector<Delivery>& deliveries) {
  return play_in_turn<SpeexBuffer>(deliveries);
}

std::vector<Playback> play_fixed(const std::vector<Delivery>& deliveries) {
  return play_in_turn<FixedBuffer>(deliveries);
}

}  // namespace wilco::bench
