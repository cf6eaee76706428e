#include "clients/sdk/session/voices.h"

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
  playout::Witness& witness = *this;
  for (int i = 0; i < count; ++i) voices_.push_back(&pool_.emplace_back(witness));
}

void Voices::on_tick(playout::Tick /*tick*/, Fate fate, dsp::Samples /*offset*/) {
  exchange_.fates[static_cast<std::size_t>(fate)].fetch_add(1, std::memory_order_relaxed);
}

void Voices::receive(dsp::Samples clock, dsp::Samples pull_size, Time now) {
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
  for (Voice* voice : std::span(voices_).first(active_)) voice->speaking = false;
}

void Voices::open(TransmissionId transmission, const VoiceMessage::Open& message) {
  if (active_ == voices_.size()) {
    // Speech matters more than another's squelch.
    const auto fading = std::ranges::find(voices_, false, &Voice::speaking);
    if (fading == voices_.end()) return;
    if (cut_short_.size() < cut_short_.capacity()) cut_short_.push_back((*fading)->transmission);
    std::swap(*fading, voices_[--active_]);
  }
  Voice& voice = *voices_[active_++];
  voice.transmission = transmission;
  voice.talker = message.talker;
  voice.style = message.style;
  voice.stream.open(links_.recall(message.talker));
  voice.radio = mix::Radio(static_cast<std::uint32_t>(transmission));
  voice.fader = {};
  voice.speaking = true;
}

void Voices::deliver(const VoiceMessage& message, dsp::Samples arrival) {
  if (const auto* opening = std::get_if<VoiceMessage::Open>(&message.body)) {
    open(message.transmission, *opening);
    return;
  }
  const auto active = std::span(voices_).first(active_);
  const auto found = std::ranges::find_if(active, [&](const Voice* voice) {
    return voice->speaking && voice->transmission == message.transmission;
  });
  if (found == active.end()) return;
  Voice& voice = **found;
  if (const auto* frame = std::get_if<VoiceMessage::Frame>(&message.body)) {
    voice.stream.on_frame(frame->tick, frame->resumes, Bytes(frame->bytes).first(frame->size), arrival);
  } else if (const auto* quiet = std::get_if<VoiceMessage::Quiet>(&message.body)) {
    voice.stream.on_quiet(quiet->first, quiet->last, arrival);
  } else if (const auto* end = std::get_if<VoiceMessage::End>(&message.body)) {
    voice.stream.on_end(end->end, arrival);
    links_.keep(voice.talker, voice.stream.link());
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

void Voices::render(Voice& voice, mix::Mixer& mixer, const Block& block) {
  dsp::Block buffer{};
  const auto pcm = std::span(buffer).first(block.frames);
  const std::size_t speech = voice.speaking ? voice.stream.read(pcm, block.now, block.depth) : 0;
  voice.speaking = speech == pcm.size();
  voice.radio.process(pcm, speech, voice.style.reception);

  const mix::Route& route = voice.style.route;
  if (route.gain > 0 && (!route.place || route.place->distance < 1)) mixer.mark_on_air();
  if (block.sink != nullptr) {
    TalkerBlock talker = describe_block(voice.style);
    talker.transmission = voice.transmission;
    talker.samples = pcm;
    talker.start = block.start;
    talker.last = voice.radio.finished();
    if (block.sink->on_talker(talker)) return;
  }
  mixer.add(voice.fader, route, pcm);
}

}  // namespace wilco::sdk
