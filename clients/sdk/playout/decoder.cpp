#include "clients/sdk/playout/decoder.h"

#include <opus.h>

#include <cstring>
#include <optional>

#include "libs/model/limits.h"

namespace wilco::playout {
namespace {

// From this complexity up, libopus 1.5 and later conceal with a neural model. Older ones refuse the request.
constexpr int kDeepComplexity = 5;

opus_int32 opus_length(Bytes payload) { return static_cast<opus_int32>(payload.size()); }

// The first Opus frame of a packet, or nothing if the packet is malformed.
std::optional<Bytes> first_opus_frame(Bytes payload) {
  std::array<const unsigned char*, 48> frames{};
  std::array<opus_int16, 48> sizes{};
  const int count =
      opus_packet_parse(payload.data(), opus_length(payload), nullptr, frames.data(), sizes.data(), nullptr);
  if (count < 1) return std::nullopt;
  return Bytes(frames[0], sizes[0]);
}

}  // namespace

bool is_playable(Bytes payload) {
  return !payload.empty() && payload.size() <= model::kMaxFrameBytes &&
         opus_packet_get_nb_samples(payload.data(), opus_length(payload), dsp::kRate) == dsp::kFrame &&
         first_opus_frame(payload);
}

bool carries_fec(Bytes payload) {
  // RFC 6716, 3.1 and 4.2.3: only SILK has FEC, and its flag is the second bit of a 20 ms frame.
  const bool has_silk = (payload[0] & 0x80) == 0;
  const Bytes frame = first_opus_frame(payload).value_or(Bytes{});
  return has_silk && frame.size() > 1 && (frame[0] & 0x40) != 0 &&
         opus_packet_get_samples_per_frame(payload.data(), dsp::kRate) == dsp::kFrame;
}

Decoder::Decoder(CpuBudget* budget)
    : budget_(budget),
      state_bytes_(opus_decoder_get_size(1)),
      state_(std::make_unique_for_overwrite<std::byte[]>(state_bytes_)),
      saved_(std::make_unique_for_overwrite<std::byte[]>(state_bytes_)) {}

void Decoder::reset() {
  opus_decoder_init(opus(), dsp::kRate, 1);
  concealed_ = 0;
  has_audio_ = false;
}

void Decoder::run(Bytes payload, bool fec, Pcm out) {
  const int count =
      opus_decode_float(opus(), payload.data(), opus_length(payload), out.data(), dsp::kFrame, fec ? 1 : 0);
  for (float& sample : out) sample = count == dsp::kFrame ? dsp::to_unit(sample) : 0;
  if (payload.empty()) return;
  concealed_ = 0;
  has_audio_ = true;
}

void Decoder::decode(Bytes payload, Pcm out) { run(payload, false, out); }

void Decoder::recover(Bytes next, Pcm out) { run(next, true, out); }

void Decoder::conceal(Pcm out) {
  if (!has_audio_ || concealed_ == kMaxConcealed) {
    std::ranges::fill(out, 0.0F);
    return;
  }
  const bool deep =
      budget_ == nullptr || budget_->take(was_deep_ && concealed_ > 0 ? CpuBudget::kDeepConcealment
                                                                      : CpuBudget::kFirstDeepConcealment);
  was_deep_ = deep;
  if (concealed_ == 0) {
    has_saved_ = deep;
    if (deep) std::memcpy(saved_.get(), state_.get(), state_bytes_);
  }
  opus_decoder_ctl(opus(), OPUS_SET_COMPLEXITY(deep ? kDeepComplexity : 0));
  run({}, false, out);
  if (++concealed_ == kMaxConcealed) dsp::ramp(out, 1, 0);
}

void Decoder::rewind(std::int64_t lost) {
  if (concealed_ <= lost || !has_saved_) return;
  std::memcpy(state_.get(), saved_.get(), state_bytes_);
  concealed_ = 0;
  dsp::FramePcm unheard;
  while (concealed_ < lost) conceal(unheard);
}

}  // namespace wilco::playout
