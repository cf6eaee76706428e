#pragma once

#include "clients/sdk/playout/delay_cache.h"
#include "clients/sdk/session/exchange.h"

namespace wilco::sdk {

// The pulling thread's side of the radio: a pool of jitter buffers, each with its effect. Only the
// constructor allocates. A talker who finds every voice speaking waits, and is heard from when one comes
// free.
class Voices : playout::PlayoutObserver {
 public:
  Voices(Exchange& exchange, int count);

  // Takes in what the Receiver has sent. A pull of `pull_size` starts at `clock`.
  void receive(dsp::Samples clock, dsp::Samples pull_size, Time now);

  struct Block {
    std::size_t frames = 0;
    std::size_t start = 0;  // Within the pull.
    dsp::Samples now = 0;   // As playout::JitterBuffer::read() takes it.
    playout::Depth depth;
    TalkerSink* sink = nullptr;
    std::span<float> taken;  // Talkers that the sink keeps are added here, as the game should play them.
  };
  void render(mix::Mixer& mixer, const Block& block);

 private:
  struct PlayingVoice {
    PlayingVoice(playout::PlayoutObserver& observer, playout::CpuBudget& budget)
        : buffer(observer, &budget) {}

    TransmissionId transmission{};
    model::TalkerId talker{};
    VoiceStyle style;
    playout::JitterBuffer buffer;
    mix::Radio radio;
    mix::Fader fader;
    bool speaking = false;
    bool started = false;
  };

  void on_tick(playout::Tick tick, Outcome outcome, dsp::Samples offset) override;
  void adopt(std::uint64_t generation);
  // Null if every voice is speaking.
  PlayingVoice* open(TransmissionId transmission, const VoiceMessage::Open& message);
  PlayingVoice* open_if_waiting(const VoiceMessage& message);
  void deliver(const VoiceMessage& message, dsp::Samples arrival);
  bool is_behind_own_backlog(const PlayingVoice& voice) const;
  void render(PlayingVoice& voice, mix::Mixer& mixer, const Block& block);

  Exchange& exchange_;
  playout::CpuBudget budget_;
  std::vector<PlayingVoice> pool_;
  std::vector<PlayingVoice*> voices_;  // The first active_ are in use.
  std::size_t active_ = 0;
  std::vector<TransmissionId> cut_short_;  // Their voices were taken, and the sink is owed their last block.
  std::vector<std::pair<TransmissionId, VoiceMessage::Open>> waiting_;
  playout::DelayCache delays_;
  std::uint64_t generation_ = 0;
};

}  // namespace wilco::sdk
