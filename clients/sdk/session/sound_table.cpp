#include "clients/sdk/session/sound_table.h"

namespace wilco::sdk {
namespace {

bool is_layer_on(Layer layer, const Layers& layers) {
  return std::array{layers.media, layers.item, layers.world, true}[static_cast<std::size_t>(layer)];
}

mix::Layer to_mix(Layer layer) {
  using enum mix::Layer;
  return std::array{kMedia, kItem, kWorld, kUi}[static_cast<std::size_t>(layer)];
}

// Returns false once a sound that does not loop has run out.
bool read_sound(const Sound& sound, bool loop, std::size_t& cursor, std::span<float> left,
                std::span<float> right) {
  const std::span<const float> pcm = sound.samples();
  const std::size_t frames = pcm.size() / sound.channels();
  for (std::size_t done = 0; done < left.size();) {
    const std::size_t count = std::min(left.size() - done, frames - cursor);
    if (right.empty()) {
      std::copy_n(&pcm[cursor], count, &left[done]);
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        left[done + i] = pcm[2 * (cursor + i)];
        right[done + i] = pcm[2 * (cursor + i) + 1];
      }
    }
    done += count;
    cursor = (cursor + count) % frames;
    if (cursor == 0 && !loop) return false;
  }
  return true;
}

}  // namespace

bool SoundTable::SoundSlot::withdraw() {
  State expected = State::kQueued;
  return state.compare_exchange_strong(expected, State::kFree);
}

// A block may see a mix of old and new coordinates, which the fader smooths like any other step.
void SoundTable::SoundSlot::move_to(const Vec3& to) {
  position[0].store(to.x, std::memory_order_relaxed);
  position[1].store(to.y, std::memory_order_relaxed);
  position[2].store(to.z, std::memory_order_relaxed);
  placed.store(true, std::memory_order_release);
}

void SoundTable::SoundSlot::set_active(bool active) const {
  if (const auto* source = std::get_if<std::shared_ptr<Source>>(&content)) (*source)->set_active(active);
}

mix::MixRoute SoundTable::SoundSlot::route(const Scene& scene) const {
  mix::MixRoute route{to_mix(options.layer), gain.load()};
  if (placed) {
    const model::Vec3 offset = model::Vec3{position[0], position[1], position[2]} - scene.listener;
    const double distance = std::sqrt(offset.length_squared()) / options.radius_m;
    route.place = {offset, static_cast<float>(std::min(distance, 1.0))};
  }
  return route;
}

SoundTable::~SoundTable() {
  for (const SoundSlot& slot : slots_) stop(slot.id);
}

Result<SoundId> SoundTable::play(Content content, const PlayOptions& options, Time now) {
  for (SoundSlot& slot : std::span(slots_).first(used_)) {
    if (slot.is_stale(now)) slot.withdraw();
  }
  SoundSlot* slot = sweep();
  if (slot == nullptr) return Error{ErrorCode::kLimitReached, "at most 256 sounds can play at once"};
  const auto index = static_cast<std::size_t>(slot - slots_.data());
  slot->id = SoundId{++played_ * kSlots + index};
  slot->content = std::move(content);
  slot->options = options;
  slot->queued = now;
  slot->stopping = false;
  slot->gain = options.gain;
  slot->placed = false;
  if (options.position) slot->move_to(*options.position);

  const bool on = is_layer_on(options.layer, layers_);
  if (on) slot->set_active(true);
  if (on || !slot->is_one_shot()) slot->state = State::kQueued;
  used_ = std::max(used_.load(), index + 1);
  return slot->id;
}

// Lets go of what has ended, and returns the first free slot.
SoundTable::SoundSlot* SoundTable::sweep() {
  SoundSlot* first = nullptr;
  for (SoundSlot& slot : std::span(slots_).first(std::min(used_ + 1, kSlots))) {
    if (slot.state != State::kFree) continue;
    slot.content = {};
    if (first == nullptr) first = &slot;
  }
  return first;
}

SoundTable::SoundSlot* SoundTable::find(SoundId id) {
  SoundSlot& slot = slots_[static_cast<std::uint64_t>(id) % kSlots];
  return slot.id == id && slot.state != State::kFree && !slot.stopping ? &slot : nullptr;
}

void SoundTable::set_position(SoundId id, const Vec3& position) {
  if (SoundSlot* slot = find(id)) slot->move_to(position);
}

void SoundTable::set_gain(SoundId id, float gain) {
  if (SoundSlot* slot = find(id)) slot->gain = gain;
}

void SoundTable::stop(SoundId id) {
  SoundSlot* slot = find(id);
  if (slot == nullptr) return;
  slot->stopping = true;
  if (is_layer_on(slot->options.layer, layers_)) slot->set_active(false);
  slot->withdraw();
  sweep();
}

void SoundTable::set_layers(const Layers& layers) {
  for (const SoundSlot& slot : std::span(slots_).first(used_)) {
    const bool on = is_layer_on(slot.options.layer, layers);
    if (find(slot.id) != nullptr && on != is_layer_on(slot.options.layer, layers_)) slot.set_active(on);
  }
  layers_ = layers;
}

void SoundTable::render(mix::Mixer& mixer, std::size_t frames, const Scene& scene, Time now) {
  for (SoundSlot& slot : std::span(slots_).first(used_)) {
    State state = slot.state;
    if (state == State::kQueued && slot.state.compare_exchange_strong(state, State::kPlaying)) {
      slot.cursor = 0;
      slot.fader = {};
      state = slot.is_stale(now) ? State::kFree : State::kPlaying;
      if (state == State::kFree) slot.state = state;
    }
    if (state == State::kPlaying && !render(slot, mixer, frames, scene)) slot.state = State::kFree;
  }
}

bool SoundTable::render(SoundSlot& slot, mix::Mixer& mixer, std::size_t frames, const Scene& scene) {
  const bool stopping = slot.stopping;
  const bool wanted = !stopping && is_layer_on(slot.options.layer, scene.layers);
  if (!wanted && slot.fader.is_silent()) return !stopping && !slot.is_one_shot();

  dsp::Block left_buffer{};
  dsp::Block right_buffer{};
  const auto left = std::span(left_buffer).first(frames);
  auto right = std::span(right_buffer).first(frames);
  bool goes_on = true;
  if (const auto* sound = std::get_if<Sound>(&slot.content)) {
    if (sound->channels() == 1) right = {};
    goes_on = read_sound(*sound, slot.options.loop, slot.cursor, left, right);
  } else if (const auto* source = std::get_if<std::shared_ptr<Source>>(&slot.content)) {
    (*source)->read(left, right);
    for (float& sample : left) sample = dsp::to_unit(sample);
    for (float& sample : right) sample = dsp::to_unit(sample);
  }
  mix::MixRoute route = slot.route(scene);
  if (!wanted) route.gain = 0;
  mixer.add(slot.fader, route, left, right);
  return goes_on;
}

}  // namespace wilco::sdk
