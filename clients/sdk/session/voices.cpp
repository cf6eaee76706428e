#include "clients/sdk/session/voices.h"

#include "clients/sdk/link/observer.h"

namespace wilco::sdk {
namespace {

TalkerBlock describe_block(const VoiceStyle& style) {
  TalkerBlock block{.gain = style.route.gain};
  if (const auto& place = style.route.place) {
    block.distance = place->distance;
    if (style.has_offset) block.offset = Vec3{place->offset.x, place->offset.y, place->offset.z};
  }
  return block;
}

}  // namespace

Voices::Voices(Exchange& exchange, int count) : exchange_(exchange) {
  pool_.reserve(count);
  cut_short_.reserve(count);
  waiting_.reserve(link::kMaxStreams);
  playout::PlayoutObserver& observer = *this;
  for (int i = 0; i < count; ++i) voices_.push_back(&pool_.emplace_back(observer, budget_));
}

void Voices::on_tick(playout::Tick /*tick*/, Outcome outcome, dsp::Samples /*offset*/) {
  exchange_.outcomes[static_cast<std::size_t>(outcome)].fetch_add(1, std::memory_order_relaxed);
}

void Voices::receive(dsp::Samples clock, dsp::Samples pull_size, Time now) {
  budget_.refill(pull_size);
  adopt(exchange_.generation.load(std::memory_order_acquire));
  for (; const VoiceMessage* message = exchange_.voice.peek(); exchange_.voice.pop()) {
    adopt(message->generation);
    if (message->generation != generation_) continue;
    // It came at some point of the last pull's audio. Knowing which lets the margin be finer than a pull.
    const Duration age = std::clamp<Duration>(now - message->arrival, {}, std::chrono::hours(1));
    deliver(*message, clock - std::min(dsp::to_samples(age), pull_size));
  }
}

void Voices::adopt(std::uint64_t generation) {
  if (generation <= generation_) return;
  generation_ = generation;
  waiting_.clear();
  for (PlayingVoice* voice : std::span(voices_).first(active_)) voice->speaking = false;
}

Voices::PlayingVoice* Voices::open(TransmissionId transmission, const VoiceMessage::Open& message) {
  if (active_ == voices_.size()) {
    // Speech matters more than another's squelch.
    const auto fading = std::ranges::find(voices_, false, &PlayingVoice::speaking);
    if (fading == voices_.end()) return nullptr;
    if (cut_short_.size() < cut_short_.capacity()) cut_short_.push_back((*fading)->transmission);
    std::swap(*fading, voices_[--active_]);
  }
  PlayingVoice& voice = *voices_[active_++];
  voice.transmission = transmission;
  voice.talker = message.talker;
  voice.style = message.style;
  voice.buffer.open(delays_.recall(message.talker));
  voice.radio = mix::Radio(static_cast<std::uint32_t>(transmission));
  voice.fader = {};
  voice.speaking = true;
  voice.started = false;
  return &voice;
}

Voices::PlayingVoice* Voices::open_if_waiting(const VoiceMessage& message) {
  const auto talker =
      std::ranges::find(waiting_, message.transmission, [](const auto& entry) { return entry.first; });
  if (talker == waiting_.end()) return nullptr;
  if (const auto* style = std::get_if<VoiceStyle>(&message.body)) talker->second.style = *style;
  const bool is_audio = std::holds_alternative<VoiceMessage::EncodedFrame>(message.body);
  PlayingVoice* voice = is_audio ? open(talker->first, talker->second) : nullptr;
  if (voice != nullptr || std::holds_alternative<VoiceMessage::EndTick>(message.body)) waiting_.erase(talker);
  return voice;
}

void Voices::deliver(const VoiceMessage& message, dsp::Samples arrival) {
  if (const auto* opening = std::get_if<VoiceMessage::Open>(&message.body)) {
    if (open(message.transmission, *opening) == nullptr && waiting_.size() < waiting_.capacity())
      waiting_.emplace_back(message.transmission, *opening);
    return;
  }
  const auto active = std::span(voices_).first(active_);
  const auto found = std::ranges::find_if(active, [&](const PlayingVoice* voice) {
    return voice->speaking && voice->transmission == message.transmission;
  });
  PlayingVoice* playing = found != active.end() ? *found : open_if_waiting(message);
  if (playing == nullptr) return;
  PlayingVoice& voice = *playing;
  if (const auto* frame = std::get_if<VoiceMessage::EncodedFrame>(&message.body)) {
    voice.buffer.on_frame(frame->tick, frame->resumes, Bytes(frame->bytes).first(frame->size), arrival);
  } else if (const auto* quiet = std::get_if<VoiceMessage::QuietTicks>(&message.body)) {
    voice.buffer.on_quiet(quiet->first, quiet->last, arrival);
  } else if (const auto* end = std::get_if<VoiceMessage::EndTick>(&message.body)) {
    voice.buffer.on_end(end->end, arrival);
    delays_.keep(voice.talker, voice.buffer.delays());
  } else if (const auto* style = std::get_if<VoiceStyle>(&message.body)) {
    voice.style = *style;
  }
}

void Voices::render(mix::Mixer& mixer, const Block& block) {
  for (const TransmissionId transmission : cut_short_) {
    if (block.sink != nullptr)
      block.sink->on_talker({.transmission = transmission, .start = block.start, .last = true});
  }
  cut_short_.clear();
  for (std::size_t i = 0; i < active_;) {
    render(*voices_[i], mixer, block);
    if (voices_[i]->radio.finished()) {
      std::swap(voices_[i], voices_[--active_]);
    } else {
      ++i;
    }
  }
}

// After a stall a talker's last call is still playing when their next arrives, and must not be talked over.
bool Voices::is_behind_own_backlog(const PlayingVoice& voice) const {
  return std::ranges::any_of(std::span(voices_).first(active_), [&](const PlayingVoice* other) {
    return other->talker == voice.talker && other->transmission < voice.transmission && other->speaking &&
           other->buffer.has_end();
  });
}

void Voices::render(PlayingVoice& voice, mix::Mixer& mixer, const Block& block) {
  if (!voice.started && is_behind_own_backlog(voice)) return;
  voice.started = true;
  dsp::Block samples{};
  const auto pcm = std::span(samples).first(block.frames);
  const std::size_t speech = voice.speaking ? voice.buffer.read(pcm, block.now, block.depth) : 0;
  voice.speaking = speech == pcm.size();
  voice.radio.process(pcm, speech, voice.style.reception);

  const mix::MixRoute& route = voice.style.route;
  if (route.gain > 0 && (!route.place || route.place->distance < 1)) mixer.mark_on_air();
  if (block.sink != nullptr) {
    TalkerBlock talker = describe_block(voice.style);
    talker.transmission = voice.transmission;
    talker.samples = pcm;
    talker.start = block.start;
    talker.last = voice.radio.finished();
    if (block.sink->on_talker(talker)) {
      for (std::size_t i = 0; i < pcm.size(); ++i) block.taken[i] += pcm[i] * route.gain;
      return;
    }
  }
  mixer.add(voice.fader, route, pcm);
}

}  // namespace wilco::sdk
