#include "clients/bench/audio/buffers.h"
#include "clients/sdk/playout/jitter_buffer.h"

namespace wilco::bench {
namespace {

class WilcoBuffer final : playout::PlayoutObserver {
 public:
  Playback play(const Delivery& delivery) {
    playback_ = {.played_at = std::vector<std::optional<dsp::Samples>>(delivery.frames.size())};
    buffer_.open(link_);
    auto next = delivery.arrivals.begin();
    dsp::Block block;
    std::size_t count = block.size();
    for (now_ = delivery.first_pull; count == block.size(); now_ += dsp::kBlock) {
      for (; next != delivery.arrivals.end() && next->at <= now_; ++next) {
        buffer_.on_frame(static_cast<playout::Tick>(next->tick), next->tick == 0, delivery.frames[next->tick],
                         next->at);
      }
      if (delivery.end_marker <= now_) buffer_.on_end(std::ssize(delivery.frames), delivery.end_marker);
      budget_.refill(dsp::kBlock);
      count = buffer_.read(block, now_, {});
      playback_.pcm.insert(playback_.pcm.end(), block.begin(), block.end());
    }
    link_ = buffer_.delays();
    return std::move(playback_);
  }

 private:
  void on_tick(playout::Tick tick, Outcome outcome, dsp::Samples offset) override {
    if (outcome == Outcome::kPlayed || outcome == Outcome::kRecovered)
      playback_.played_at.at(tick) = now_ + offset;
  }
  void on_concealment(dsp::Samples count) override { playback_.concealing += count; }

  playout::CpuBudget budget_;
  playout::JitterBuffer buffer_{*this, &budget_};
  playout::DelayManager link_;
  Playback playback_;
  dsp::Samples now_ = 0;
};

}  // namespace

std::vector<Playback> play_wilco(const std::vector<Delivery>& deliveries) {
  return play_in_turn<WilcoBuffer>(deliveries);
}

}  // namespace wilco::bench
