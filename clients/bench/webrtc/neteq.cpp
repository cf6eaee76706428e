// wilco-bench-neteq OPUS_VERSION DELIVERIES PLAYBACKS: WebRTC's jitter buffer with its default settings, for
// `wilco-bench playout --vs neteq`.

#include <opus.h>

#include <cstdio>

#include "api/audio/audio_frame.h"
#include "api/audio_codecs/opus/audio_decoder_opus.h"
#include "api/make_ref_counted.h"
#include "clients/bench/audio/buffers.h"
#include "modules/audio_coding/neteq/default_neteq_factory.h"
#include "rtc_base/logging.h"
#include "system_wrappers/include/clock.h"

namespace wilco::bench {
namespace {

using Timestamps = std::vector<std::uint32_t>;

// Notes its RTP timestamp when NetEq decodes it.
class LoggedFrame final : public webrtc::AudioDecoder::EncodedAudioFrame {
 public:
  LoggedFrame(webrtc::AudioDecoder::ParseResult& parsed, Timestamps& decoded)
      : frame_(std::move(parsed.frame)), timestamp_(parsed.timestamp), decoded_(decoded) {}

  std::size_t Duration() const override { return frame_->Duration(); }
  bool IsDtxPacket() const override { return frame_->IsDtxPacket(); }
  absl::optional<DecodeResult> Decode(rtc::ArrayView<std::int16_t> out) const override {
    decoded_.push_back(timestamp_);
    return frame_->Decode(out);
  }

 private:
  std::unique_ptr<EncodedAudioFrame> frame_;
  std::uint32_t timestamp_;
  Timestamps& decoded_;
};

// WebRTC's own Opus decoder, with its frames logged.
class LoggedDecoder final : public webrtc::AudioDecoder {
 public:
  explicit LoggedDecoder(Timestamps& decoded) : decoded_(decoded) {}

  std::vector<ParseResult> ParsePayload(rtc::Buffer&& payload, std::uint32_t timestamp) override {
    auto results = opus_->ParsePayload(std::move(payload), timestamp);
    for (ParseResult& result : results) result.frame = std::make_unique<LoggedFrame>(result, decoded_);
    return results;
  }
  void GeneratePlc(std::size_t count, rtc::BufferT<std::int16_t>* out) override {
    opus_->GeneratePlc(count, out);
  }
  int PacketDuration(const std::uint8_t* payload, std::size_t size) const override {
    return opus_->PacketDuration(payload, size);
  }
  void Reset() override { opus_->Reset(); }
  int SampleRateHz() const override { return dsp::kRate; }
  std::size_t Channels() const override { return 1; }

 private:
  int DecodeInternal(const std::uint8_t* payload, std::size_t size, int rate, std::int16_t* out,
                     SpeechType* type) override {
    return opus_->Decode(payload, size, rate, dsp::milliseconds(120) * sizeof *out, out, type);
  }

  std::unique_ptr<AudioDecoder> opus_ = webrtc::AudioDecoderOpus::MakeAudioDecoder({dsp::kRate, 1});
  Timestamps& decoded_;
};

class LoggedDecoderFactory : public webrtc::AudioDecoderFactory {
 public:
  explicit LoggedDecoderFactory(Timestamps& decoded) : decoded_(decoded) {}

  std::vector<webrtc::AudioCodecSpec> GetSupportedDecoders() override { return {}; }
  bool IsSupportedDecoder(const webrtc::SdpAudioFormat& /*format*/) override { return true; }
  std::unique_ptr<webrtc::AudioDecoder> MakeAudioDecoder(
      const webrtc::SdpAudioFormat& /*format*/, absl::optional<webrtc::AudioCodecPairId> /*pair*/) override {
    return std::make_unique<LoggedDecoder>(decoded_);
  }

 private:
  Timestamps& decoded_;
};

// One NetEq serves all transmissions, so it keeps what it has learned. As from a WebRTC sender, RTP time runs
// on through the 3 s between them, and each ends in a DTX packet, which here is never lost.
class NetEqBuffer {
 public:
  NetEqBuffer() {
    webrtc::NetEq::Config config;
    config.sample_rate_hz = dsp::kRate;
    neteq_ = webrtc::DefaultNetEqFactory().CreateNetEq(
        config, rtc::make_ref_counted<LoggedDecoderFactory>(decoded_), &clock_);
    neteq_->RegisterPayloadType(kPayloadType, {"opus", dsp::kRate, 2});
  }

  Playback play(const Delivery& delivery) {
    playback_ = {.played_at = std::vector<std::optional<dsp::Samples>>(delivery.frames.size())};
    if (delivery.arrivals.empty()) return playback_;
    while (pulled_ % dsp::kFrame != 0) pull();  // RTP time keeps to whole frames.
    origin_ = static_cast<std::uint32_t>(2 * dsp::kRate + pulled_);
    first_.reset();
    const auto arrivals = with_dtx_packet(delivery);
    auto next = arrivals.begin();
    for (dsp::Samples now = delivery.first_pull, idle = 0; idle < kSilence; now += dsp::kBlock) {
      for (; next != arrivals.end() && next->at <= now; ++next) insert(delivery, next->tick);
      pull();
      for (const std::int16_t sample : std::span(block_.data(), dsp::kBlock)) {
        playback_.pcm.push_back(dsp::to_unit(sample));
      }
      note_decoded(now);
      const bool busy = next != arrivals.end() || neteq_->GetOperationsAndState().next_packet_available;
      idle = busy ? 0 : idle + dsp::kBlock;
    }
    sequence_ += delivery.frames.size() + 1;
    // Comfort noise before and after the speech is not held against it.
    for (dsp::Samples at = delivery.first_pull; float& sample : playback_.pcm) {
      if (!first_ || at < *first_ || at >= last_ + dsp::kFrame) sample = 0;
      ++at;
    }
    return std::move(playback_);
  }

 private:
  static constexpr int kPayloadType = 111;
  static constexpr dsp::Samples kSilence = dsp::milliseconds(3000);

  static std::vector<Delivery::Arrival> with_dtx_packet(const Delivery& delivery) {
    auto arrivals = delivery.arrivals;
    const auto newest = std::ranges::max(arrivals, {}, &Delivery::Arrival::tick);
    const std::size_t end = delivery.frames.size();
    arrivals.push_back({newest.at + static_cast<dsp::Samples>(end - newest.tick) * dsp::kFrame, end});
    std::ranges::stable_sort(arrivals, {}, &Delivery::Arrival::at);
    return arrivals;
  }

  void insert(const Delivery& delivery, std::size_t tick) {
    webrtc::RTPHeader header;
    header.payloadType = kPayloadType;
    header.sequenceNumber = static_cast<std::uint16_t>(sequence_ + tick);
    header.timestamp = static_cast<std::uint32_t>(origin_ + tick * dsp::kFrame);
    const ByteVector dtx{static_cast<std::uint8_t>(delivery.frames.back()[0] & 0xFC)};
    if (neteq_->InsertPacket(header, tick < delivery.frames.size() ? delivery.frames[tick] : dtx) != 0) {
      throw std::runtime_error("NetEq refused a packet");
    }
  }

  void pull() {
    bool muted = false;
    decoded_.clear();
    if (neteq_->GetAudio(&block_, &muted) != 0 || block_.samples_per_channel_ != dsp::kBlock) {
      throw std::runtime_error("NetEq gave no audio");
    }
    clock_.AdvanceTimeMilliseconds(10);
    pulled_ += dsp::kBlock;
  }

  // What has just been decoded ends where the sync buffer does. GetPlayoutTimestamp() would hide the delay of
  // late speech, because it runs on through a stall.
  void note_decoded(dsp::Samples now) {
    const dsp::Samples buffered = dsp::milliseconds(neteq_->SyncBufferSizeMs()) + dsp::milliseconds(1) / 2;
    dsp::Samples at = now + dsp::kBlock + buffered - std::ssize(decoded_) * dsp::kFrame;
    for (const std::uint32_t timestamp : decoded_) {
      if (const std::size_t tick = (timestamp - origin_) / dsp::kFrame; tick < playback_.played_at.size()) {
        playback_.played_at[tick] = last_ = std::max(at, now);
        const auto concealed = static_cast<dsp::Samples>(neteq_->GetLifetimeStatistics().concealed_samples);
        if (!first_) first_ = last_, concealed_before_ = concealed;
        playback_.concealing = concealed - concealed_before_;
      }
      at += dsp::kFrame;
    }
  }

  Timestamps decoded_;  // By the latest pull.
  webrtc::SimulatedClock clock_{1'000'000};
  std::unique_ptr<webrtc::NetEq> neteq_;
  webrtc::AudioFrame block_;
  dsp::Samples pulled_ = 0;
  std::size_t sequence_ = 0;

  // Of the transmission in progress.
  Playback playback_;
  std::uint32_t origin_ = 0;
  std::optional<dsp::Samples> first_;
  dsp::Samples last_ = 0;
  dsp::Samples concealed_before_ = 0;
};

}  // namespace
}  // namespace wilco::bench

int main(int argc, char** argv) try {
  using namespace wilco::bench;
  if (argc != 4) throw std::runtime_error("this is run by: wilco-bench playout --vs neteq");
  if (std::string_view(argv[1]) != opus_get_version_string()) {
    throw std::runtime_error("wilco-bench has another libopus: build both again");
  }
  rtc::LogMessage::LogToDebug(rtc::LS_NONE);
  std::vector<Delivery> deliveries;
  ValueFile(argv[2], std::ios::in)(deliveries);
  std::vector<Playback> playbacks = play_in_turn<NetEqBuffer>(deliveries);
  ValueFile(argv[3], std::ios::out)(playbacks);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
