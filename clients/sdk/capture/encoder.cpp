#include "clients/sdk/capture/encoder.h"

#include <opus.h>

#include <new>

namespace wilco::capture {
namespace {

constexpr int kComplexity = 8;

// Told of a small loss, Opus leaves FEC out when bits are short. Told of more, it narrows the band to make
// room.
int planned_loss(int loss_percent, int bitrate) {
  return loss_percent > 0 ? std::clamp(loss_percent, bitrate < 24'000 ? 15 : 6, 30) : 0;
}

}  // namespace

Encoder::Encoder()
    : opus_(opus_encoder_create(dsp::kRate, 1, OPUS_APPLICATION_VOIP, nullptr), opus_encoder_destroy) {
  if (!opus_) throw std::bad_alloc();
  opus_encoder_ctl(opus_.get(), OPUS_SET_COMPLEXITY(kComplexity));
  opus_encoder_ctl(opus_.get(), OPUS_SET_INBAND_FEC(1));
}

void Encoder::reset() { opus_encoder_ctl(opus_.get(), OPUS_RESET_STATE); }

Bytes Encoder::encode(std::span<const float, dsp::kFrame> pcm, int loss_percent) {
  const int planned = planned_loss(loss_percent, settings_.bitrate);
  OpusEncoder* opus = opus_.get();
  opus_encoder_ctl(opus, OPUS_SET_BITRATE(settings_.bitrate));
  opus_encoder_ctl(opus, OPUS_SET_VBR(settings_.vbr ? 1 : 0));
  opus_encoder_ctl(opus, OPUS_SET_SIGNAL(settings_.music ? OPUS_SIGNAL_MUSIC : OPUS_SIGNAL_VOICE));
  opus_encoder_ctl(opus, OPUS_SET_PACKET_LOSS_PERC(planned));
  const int size = opus_encode_float(opus, pcm.data(), dsp::kFrame, packet_.data(), model::kMaxFrameBytes);
  if (size > 0) return Bytes(packet_).first(size);
  packet_[0] = 0x08;  // An empty 20 ms frame, which listeners conceal.
  return Bytes(packet_).first(1);
}

}  // namespace wilco::capture
