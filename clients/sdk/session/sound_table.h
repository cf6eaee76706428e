#pragma once

#include "clients/sdk/session/exchange.h"

namespace wilco::sdk {

// The game's sounds that are playing. The game's threads, under the client's lock, and the pulling thread
// meet in its slots, so there is no queue to overflow and pull() never frees anything.
class SoundTable {
 public:
  using Content = std::variant<std::monostate, Sound, std::shared_ptr<Source>>;

  SoundTable() = default;
  ~SoundTable();
  SoundTable(const SoundTable&) = delete;
  SoundTable& operator=(const SoundTable&) = delete;

  // The game's side.
  Result<SoundId> play(Content content, const PlayOptions& options, Time now);
  void set_position(SoundId id, const Vec3& position);
  void set_gain(SoundId id, float gain);
  void stop(SoundId id);
  void set_layers(const Layers& layers);

  // The pulling thread's side.
  void render(mix::Mixer& mixer, std::size_t frames, const Scene& scene, Time now);

 private:
  static constexpr std::size_t kSlots = 256;

  // The game fills a free slot and queues it. From kPlaying, only the pulling thread frees it.
  enum class State : std::uint8_t { kFree, kQueued, kPlaying };

  struct SoundSlot {
    std::atomic<State> state = State::kFree;
    std::atomic<bool> stopping = false;
    std::atomic<bool> placed = false;
    std::atomic<float> gain = 1;
    std::array<std::atomic<double>, 3> position{};

    // Written only while free.
    SoundId id{};
    Content content;
    PlayOptions options;
    Time queued;

    // The pulling thread's.
    std::size_t cursor = 0;
    mix::Fader fader;

    bool is_one_shot() const { return !options.loop && std::holds_alternative<Sound>(content); }
    // Its moment has passed, as nobody was pulling.
    bool is_stale(Time now) const { return is_one_shot() && now - queued > std::chrono::milliseconds(500); }
    bool withdraw();
    void move_to(const Vec3& to);
    void set_active(bool active) const;
    mix::MixRoute route(const Scene& scene) const;
  };

  SoundSlot* find(SoundId id);
  SoundSlot* sweep();
  // False when it has ended.
  static bool render(SoundSlot& slot, mix::Mixer& mixer, std::size_t frames, const Scene& scene);

  std::array<SoundSlot, kSlots> slots_;
  std::atomic<std::size_t> used_ = 0;  // No slot from here on has ever been.
  std::uint64_t played_ = 0;
  Layers layers_;
};

}  // namespace wilco::sdk
