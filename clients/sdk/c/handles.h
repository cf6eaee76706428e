#pragma once

// What the opaque handles hold, and the small types that cross the boundary.

#include "clients/sdk/c/boundary.h"
#include "wilco/client.h"

struct wilco_settings {
  wilco::sdk::Settings value;
};
struct wilco_worker {
  std::shared_ptr<wilco::sdk::Worker> value;
};
// Shared with its devices, since a garbage collector frees handles in any order.
struct wilco_client {
  std::shared_ptr<wilco::sdk::Client> value;
};
struct wilco_sound {
  wilco::sdk::Sound value;
};
struct wilco_source {
  std::shared_ptr<wilco::sdk::Source> value;
};

namespace wilco::c {

inline sdk::Client& client_of(const wilco_client* client) { return *need(client, "the client").value; }
inline const sdk::Sound& sound_of(const wilco_sound* sound) { return need(sound, "the sound").value; }
inline const sdk::Settings& settings_of(const wilco_settings* settings) {
  return need(settings, "the settings handle").value;
}

inline sdk::Vec3 to_sdk(const wilco_vec3& vector) { return {vector.x, vector.y, vector.z}; }
inline wilco_vec3 to_c(const sdk::Vec3& vector) { return {vector.x, vector.y, vector.z}; }
inline std::optional<sdk::Vec3> to_sdk(const wilco_vec3* vector) {
  return vector != nullptr ? std::optional(to_sdk(*vector)) : std::nullopt;
}

// C's constants are the C++ enums' numbers; each file asserts that of those it converts.
template <typename Enum>
constexpr std::int32_t number(Enum value) {
  return static_cast<std::int32_t>(value);
}

class CallbackSink final : public sdk::TalkerSink {
 public:
  CallbackSink(wilco_talker_callback callback, void* user) : callback_(callback), user_(user) {}

  // Null if there is no callback.
  sdk::TalkerSink* if_any() { return callback_ != nullptr ? this : nullptr; }

  bool on_talker(const sdk::TalkerBlock& block) noexcept override {
    const wilco_talker_block view{.transmission = static_cast<std::uint64_t>(block.transmission),
                                  .samples = block.samples.data(),
                                  .count = block.samples.size(),
                                  .start = block.start,
                                  .offset = to_c(block.offset.value_or(sdk::Vec3{})),
                                  .has_offset = block.offset.has_value(),
                                  .gain = block.gain,
                                  .distance = block.distance,
                                  .last = block.last};
    return callback_(user_, &view) != 0;
  }

 private:
  wilco_talker_callback callback_;
  void* user_;
};

}  // namespace wilco::c
