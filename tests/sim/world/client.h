#pragma once

#include <set>

#include "libs/model/limits.h"
#include "tests/sim/world/client_network.h"

namespace wilco::sim {

// What a simulated frame holds, so that a listener can check the relay's word on who said it and when.
struct Utterance {
  std::uint32_t client = 0;
  std::int64_t tick = 0;
  Time sent_at{};
  model::NetKey net{};
  bool opens_stream = false;  // The listener's own note: it came with the stream's start.
};

// One stream as a listener got it.
struct Heard {
  std::string player;
  std::string text;
  model::NetKey net{};
  std::multiset<std::int64_t> ticks;
  std::set<std::int64_t> quiet_ticks;
  std::vector<link::Bearing> bearings;
  Duration longest_delay{};
  Time started_at{};
  Time last_frame_at{};
  int ends = 0;
  Time ended_at = kNever;
};

// A real Link behind a bad link, which remembers all that it is told.
class Client final : public ClientNetwork, link::Observer {
 public:
  Client(World& world, wire::Token token, const LinkProfile& profile = kWired);

  // Sends a frame every tick, the first now, until key_up() or `frames` have gone.
  void key_down(std::string_view net, std::int64_t frames = INT64_MAX, std::string_view text = {});
  void key_up();
  // Lets the test call the Link.
  void act(const std::function<void(link::Link&, Time)>& action) override;
  const link::Link& link() const { return *link_; }

  std::size_t frames_heard() const;
  // Frees what it has heard. No stream may be open.
  void forget();

  bool silent = false;  // With the key down.
  Duration tick_length = model::kTick;
  std::function<void(const Utterance&)> on_utterance;

  std::vector<Heard> heard;
  std::vector<std::string> relays_joined;
  std::vector<model::Floor> floors;
  std::optional<wire::Briefing> briefing;
  std::optional<model::CloseReason> closed;
  std::string closed_message;
  int reconnections = 0;

 private:
  void on_connected(std::string_view relay) override { relays_joined.emplace_back(relay); }
  void on_reconnecting() override { ++reconnections; }
  void on_closed(model::CloseReason reason, std::string_view message) override;
  void on_briefing(const wire::Briefing& latest) override { briefing = latest; }
  void on_floor(model::TransmissionId /*transmission*/, model::Floor floor) override {
    floors.push_back(floor);
  }
  void on_stream_start(link::StreamId stream, const link::Speaker& speaker, Time now) override;
  void on_frame(link::StreamId stream, const link::Frame& frame, Time now) override;
  void on_quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time now) override;
  void on_bearing(link::StreamId stream, const link::Bearing& bearing) override;
  void on_stream_end(link::StreamId stream, std::int64_t end, Time now) override;

  void tick(link::Link& link, Time now);
  Heard& heard_as(link::StreamId stream) { return heard.at(streams_.at(stream)); }

  World& world_;
  testing::SeededRandom random_;
  std::map<link::StreamId, std::size_t> streams_;
  std::optional<Utterance> next_utterance_;
  std::int64_t frames_to_say_ = 0;
  int key_presses_ = 0;
  Alarm alarm_;
  std::optional<link::Link> link_;
};

}  // namespace wilco::sim
