#pragma once

#include <gmock/gmock.h>

#include "tests/sim/clients/whole_client.h"
#include "tests/sim/world/stage.h"

namespace wilco::sim {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::join;
using testing::silence;
using testing::sine;
using testing::tone_ms;

// Tones stand for words, so that a test can tell who heard which. Neither is a harmonic of the mains.
inline constexpr double kSecretHz = 730;
inline constexpr double kPublicHz = 1370;

// Tones pass the whole chain unchanged, and open VOX.
inline sdk::ClientOptions for_tones(sdk::KeyMode mode = sdk::KeyMode::kPtt) {
  return {.settings = {.key_mode = mode,
                       .noise_filter = false,
                       .echo_cancel = false,
                       .radio_effect = false,
                       .auto_gain = false,
                       .vox_trigger = sdk::VoxTrigger::kLevel},
          .output = {.channels = 1},
          .max_talkers = 4};
}

inline sdk::Sound recording_of(const Pcm& pcm) { return sdk::or_throw(sdk::Sound::from_pcm(pcm, {})); }

// Whole clients in one room on real relays.
struct Match : ::testing::Test {
  std::string admit(const std::string& player, const std::string& team) {
    return wire::format_token(stage.admit({.player = player, .callsign = player, .team = team}));
  }

  void join_and_wait(WholeClient& client, const std::string& token) {
    sdk::or_throw(client->join(token));
    until([&] { return client->hud().state == sdk::VoiceState::kOn; });
  }

  WholeClient& enter(const std::string& player, const std::string& team,
                     const sdk::ClientOptions& options = for_tones(), const LinkProfile& profile = kWired) {
    WholeClient& client = clients.emplace_back(stage.world, options, profile);
    join_and_wait(client, tokens[player] = admit(player, team));
    return client;
  }

  // Holds the key for as long as the words take, and lets them play out.
  void press_and_say(WholeClient& client, const Pcm& words, sdk::Key key = sdk::Key::kPrimary) {
    client.speak(words);
    client->set_key(key, true);
    run(dsp::to_duration(std::ssize(words) / client.audio().input_format().channels));
    client->set_key(key, false);
    run(500ms);
  }

  void run(Duration time) { stage.world.run_for(time); }
  void until(const std::function<bool()>& done) {
    if (!stage.world.run_until(done, 30s)) throw std::runtime_error("waited 30 s in vain");
  }

  Stage stage;
  std::deque<WholeClient> clients;
  std::map<std::string, std::string> tokens;
};

}  // namespace wilco::sim
