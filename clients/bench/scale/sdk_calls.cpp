#include <fmt/core.h>

#include <array>
#include <thread>

#include "clients/bench/fanout/game_server.h"
#include "clients/bench/scale/measures.h"
#include "wilco/client.h"
#include "wilco/settings_file.h"
#include "wilco/wilco.h"

namespace wilco::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kSdkRuns = 41;
constexpr std::size_t kSdkBlock = sdk::kSampleRate / 100;

void c_check(wilco_result result) {
  if (result != WILCO_OK) throw std::runtime_error(wilco_last_error());
}

void c_take(const void* copy) {
  if (copy == nullptr) throw std::runtime_error(wilco_last_error());
  wilco_free(copy);
}

template <typename Handle, void (*destroy)(Handle*)>
struct CHandle {
  CHandle() = default;
  CHandle(const CHandle&) = delete;
  CHandle& operator=(const CHandle&) = delete;
  ~CHandle() { destroy(get); }

  Handle* get = nullptr;
};
using CClient = CHandle<wilco_client, wilco_client_destroy>;
using CSettings = CHandle<wilco_settings, wilco_settings_destroy>;
using CSound = CHandle<wilco_sound, wilco_sound_destroy>;

// Two clients in the same state, one behind each API. Each call is timed on both, a sound card's block apart,
// so with caches as cold as a game's.
class TwinClients {
 public:
  TwinClients(int factor, Timings& timings) : factor_(factor), timings_(timings) {
    c_check(wilco_client_create(nullptr, &c_.get));
    c_check(wilco_sound_tone(440, 10'000, &c_tone_.get));
    for (int i = 0; i < 100 * factor; ++i) players_.push_back(World::player(i));
    for (const std::string& player : players_) {
      const std::string key = "player_volume." + player;
      or_throw(cpp_->set(key, "0.5"));
      c_check(wilco_client_set(c_.get, key.c_str(), "0.5"));
    }
  }

  void time_joining(const GameServer& game) {
    const std::string first = wire::format_token(game.token(0));
    const std::string second = wire::format_token(game.token(1));
    const auto cpp_joins = [&] {
      or_throw(cpp_->join(first));
      while (!std::holds_alternative<sdk::Connected>(cpp_->wait_event(10s).value())) {
      }
    };
    const auto c_joins = [&] {
      c_check(wilco_client_join(c_.get, second.c_str()));
      for (bool connected = false; !connected;) {
        const wilco_event* event = wilco_client_wait_event(c_.get, 10'000);
        if (event == nullptr) throw std::runtime_error("a client could not join");
        connected = event->type == WILCO_EVENT_CONNECTED;
        wilco_free(event);
      }
    };
    time("join, until connected", Job::kSame, cpp_joins, c_joins);
    time(
        "create and destroy a client", Job::kSame, [] { or_throw(sdk::Client::create()); },
        [] {
          CClient client;
          c_check(wilco_client_create(nullptr, &client.get));
        });
  }

  void time_settings() {
    time(
        "set one setting", Job::kSame, [&] { or_throw(cpp_->set("volume", "0.9")); },
        [&] { c_check(wilco_client_set(c_.get, "volume", "0.9")); });
    time(
        "get one setting", Job::kSame, [&] { or_throw(cpp_->get("volume")); },
        [&] { c_take(wilco_client_get(c_.get, "volume")); });
    time(
        "copy and set all settings", Job::kInProportion,
        [&] { or_throw(cpp_->set_settings(cpp_->settings())); },
        [&] {
          CSettings settings;
          c_check(wilco_client_settings(c_.get, &settings.get));
          c_check(wilco_client_set_settings(c_.get, settings.get));
        });
    const std::string yaml = sdk::format_settings(cpp_->settings());
    time(
        "parse settings", Job::kInProportion, [&] { or_throw(sdk::parse_settings(yaml)); },
        [&] {
          CSettings settings;
          c_check(wilco_settings_parse(yaml.c_str(), &settings.get));
        });
    std::vector<const char*> names(players_.size());
    std::ranges::transform(players_, names.begin(), [](const std::string& name) { return name.c_str(); });
    time(
        "set blocked players", Job::kInProportion, [&] { or_throw(cpp_->set_blocked_players(players_)); },
        [&] { c_check(wilco_client_set_blocked_players(c_.get, names.data(), names.size())); });
    const std::vector<float> pcm(44'100UL * factor_, 0.1F);
    time(
        "make a sound from 44.1 kHz", Job::kInProportion,
        [&] { or_throw(sdk::Sound::from_pcm(pcm, {44'100, 1})); },
        [&] {
          CSound sound;
          c_check(wilco_sound_from_pcm(pcm.data(), pcm.size(), 44'100, 1, &sound.get));
        });
  }

  // Its calls must be over before the talkers' ten seconds are.
  void time_a_games_frame() {
    fill_the_air();
    time(
        "pull 10 ms", Job::kInProportion, [&] { cpp_->pull(played_); },
        [&] { c_check(wilco_client_pull(c_.get, played_.data(), played_.size())); }, false);
    time(
        "push 10 ms", Job::kSame, [&] { cpp_->push(captured_); },
        [&] { c_check(wilco_client_push(c_.get, captured_.data(), captured_.size())); });
    time("read the HUD", Job::kInProportion, [&] { cpp_->hud(); }, [&] { c_take(wilco_client_hud(c_.get)); });
    const wilco_vec3 there{1, 2, 3};
    time(
        "move a sound", Job::kSame, [&] { or_throw(cpp_->set_position(cpp_sound_, {1, 2, 3})); },
        [&] { c_check(wilco_client_set_position(c_.get, c_sound_, &there)); });
    time(
        "move the listener", Job::kSame, [&] { or_throw(cpp_->set_listener({{1, 2, 3}})); },
        [&] { c_check(wilco_client_set_listener(c_.get, &there, nullptr, nullptr)); });
    time(
        "play and stop a sound", Job::kSame, [&] { cpp_->stop(or_throw(cpp_->play(tone_))); },
        [&] {
          wilco_sound_id id = 0;
          c_check(wilco_client_play(c_.get, c_tone_.get, nullptr, &id));
          c_check(wilco_client_stop(c_.get, id));
        });
    if (cpp_->hud().on_air.size() != talkers()) throw std::runtime_error("the talkers were not on the air");
  }

 private:
  using Call = std::function<void()>;

  std::size_t talkers() const { return 3UL * factor_; }

  void fill_the_air() {
    wilco_play_options options;
    wilco_play_options_init(&options, WILCO_LAYER_ITEM);
    options.loop = options.has_position = 1;
    for (int i = 0; i < 20 * factor_; ++i) {
      options.position = {i * 0.1, 0, 1};
      const sdk::Vec3 position{i * 0.1, 0, 1};
      cpp_sound_ =
          or_throw(cpp_->play(tone_, {.layer = sdk::Layer::kItem, .loop = true, .position = position}));
      c_check(wilco_client_play(c_.get, c_tone_.get, &options, &c_sound_));
    }
    for (const std::string& callsign : std::span(players_).first(talkers())) {
      or_throw(cpp_->play_on_net({"", tone_}, {callsign}));
      c_check(wilco_client_play_on_net(c_.get, nullptr, c_tone_.get, nullptr, callsign.c_str(), nullptr,
                                       nullptr));
    }
  }

  void time(const std::string& what, Job job, const Call& cpp, const Call& c, bool pulls_between = true) {
    const auto add = [&](const char* api, const Call& call, bool pulls_cpp, bool pulls_c) {
      const auto next_block = [&](int /*run*/) {
        if (pulls_cpp) cpp_->pull(played_);
        if (pulls_c) c_check(wilco_client_pull(c_.get, played_.data(), played_.size()));
        std::this_thread::sleep_for(10ms);
      };
      timings_.add(fmt::format("{}: {}", api, what), job, kSdkRuns, [&](int /*run*/) { call(); }, next_block);
    };
    add("C++", cpp, pulls_between, true);
    add("C", c, true, pulls_between);
  }

  int factor_;
  Timings& timings_;
  std::vector<std::string> players_;
  std::array<float, kSdkBlock> captured_{};
  std::array<float, 2 * kSdkBlock> played_{};

  std::unique_ptr<sdk::Client> cpp_ = or_throw(sdk::Client::create());
  sdk::Sound tone_ = or_throw(sdk::Sound::tone(440, 10s));
  sdk::SoundId cpp_sound_{};

  CClient c_;
  CSound c_tone_;
  wilco_sound_id c_sound_ = 0;
};

}  // namespace

void time_sdk_calls(int factor, Timings& timings) {
  Deployment servers{Deployment::Options{}};
  GameServer game(servers.credentials("game"), workload_named("crowd"));
  game.admit(500 * factor);
  TwinClients clients(factor, timings);
  clients.time_joining(game);
  clients.time_settings();
  clients.time_a_games_frame();
}

}  // namespace wilco::bench
