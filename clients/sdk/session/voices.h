#pragma once

#include "clients/sdk/playout/link_memory.h"
#include "clients/sdk/session/exchange.h"

namespace wilco::sdk {

// The pulling thread's side of the radio: a pool of jitter buffers, each with its effect. Only the
// constructor allocates.
class Voices : playout::Witness {
 public:
  Voices(Exchange& exchange, int count);

  // Takes in what the Receiver has sent. A pull of `pull_size` starts at `clock`.
  void receive(dsp::Samples clock, dsp::Samples pull_size, Time now);

  struct Block {
    std::size_t frames = 0;
    std::size_t start = 0;  // Within the pull.
    dsp::Samples now = 0;   // As playout::Stream::read() takes it.
    playout::Depth depth;
    TalkerSink* sink = nullptr;
  };
  void render(mix::Mixer& mixer, const Block& block);

 private:
  struct Voice {
    explicit Voice(playout::Witness& witness) : stream(witness) {}

    TransmissionId transmission{};
    model::TalkerId talker{};
    VoiceStyle style;
    playout::Stream stream;
    mix::Radio radio;
    mix::Fader fader;
    bool speaking = false;
  };

  void on_tick(playout::Tick tick, Fate fate, dsp::Samples offset) override;
  void adopt(std::uint64_t generation);
  void open(TransmissionId transmission, const VoiceMessage::Open& message);
  void deliver(const VoiceMessage& message, dsp::Samples arrival);
  void render(Voice& voice, mix::Mixer& mixer, const Block& block);

  Exchange& exchange_;
  std::vector<Voice> pool_;
  std::vector<Voice*> voices_;  // The first active_ are in use.
  std::size_t active_ = 0;
  std::vector<TransmissionId> cut_short_;  // Their voices were taken, and the sink is owed their last block.
  playout::LinkMemory links_;
  std::uint64_t generation_ = 0;
};

}  // namespace wilco::sdk
