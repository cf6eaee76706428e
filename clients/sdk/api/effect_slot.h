#pragma once

#include <mutex>

#include "wilco/audio.h"

namespace wilco::sdk {

// Lets the game take its effect back at once, without waiting for its turn in the worker's queue.
class EffectSlot {
 public:
  void swap(std::shared_ptr<MicrophoneEffect>& effect) {
    const std::scoped_lock lock(mutex_);
    effect_.swap(effect);
  }
  void process(std::span<float> pcm) {
    const std::scoped_lock lock(mutex_);
    if (effect_) effect_->process(pcm);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<MicrophoneEffect> effect_;
};

}  // namespace wilco::sdk
