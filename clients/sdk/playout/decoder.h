#pragma once

#include <memory>

#include "clients/sdk/playout/cpu_budget.h"

struct OpusDecoder;

namespace wilco::playout {

// Whether these bytes, which may be anything, are 20 ms of Opus within the length cap.
bool is_playable(Bytes payload);
// Whether a playable frame also holds a rough copy of the one before it.
bool carries_fec(Bytes payload);

// Opus, with concealment that can be taken back. Only the constructor allocates. Its output is always finite
// and within full scale.
class Decoder {
 public:
  static constexpr int kMaxConcealed = 8;
  using Pcm = std::span<float, dsp::kFrame>;

  // Past its `budget`, if it has one, concealment is Opus's classic kind, and cannot be taken back.
  explicit Decoder(CpuBudget* budget = nullptr);

  // Before first use, and between talkers.
  void reset();
  void decode(Bytes payload, Pcm out);
  // The frame before `next`, from its FEC.
  void recover(Bytes next, Pcm out);
  // Continues the last real audio for up to kMaxConcealed frames, and gives silence after that.
  void conceal(Pcm out);
  // Of the frames concealed since the last real one, only `lost` were truly missing: forgets the others.
  void rewind(std::int64_t lost);

 private:
  void run(Bytes payload, bool fec, Pcm out);
  OpusDecoder* opus() { return reinterpret_cast<OpusDecoder*>(state_.get()); }

  CpuBudget* budget_;
  std::size_t state_bytes_;
  std::unique_ptr<std::byte[]> state_;
  std::unique_ptr<std::byte[]> saved_;  // As it was after the last real frame.
  int concealed_ = 0;
  bool has_audio_ = false;
  bool has_saved_ = false;
  bool was_deep_ = false;  // The last frame concealed.
};

}  // namespace wilco::playout
