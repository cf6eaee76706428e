#pragma once

#include "clients/sdk/session/controller.h"
#include "tests/signals/signals.h"
#include "tests/sim/world/client_network.h"

namespace wilco::sim {

using testing::Pcm;

// The SDK's session on virtual time: this is its host, its sound card and its game loop.
class WholeClient final : sdk::SessionHost, sdk::NetworkFactory {
 public:
  WholeClient(World& world, const sdk::ClientOptions& options, const LinkProfile& profile);
  ~WholeClient() override;

  sdk::Controller* operator->() { return &controller_; }
  const sdk::Controller* operator->() const { return &controller_; }
  sdk::AudioPort& audio() { return audio_; }
  // Of the room that it has joined.
  ClientNetwork& network() { return *network_; }

  // Replaces what the player was still to say. It is in the input's format, and silence follows it.
  void speak(const Pcm& pcm) { to_speak_.assign(pcm.begin(), pcm.end()); }

  template <typename Event>
  std::vector<Event> told() const {
    std::vector<Event> found;
    for (const sdk::Event& event : events_) {
      if (const auto* match = std::get_if<Event>(&event)) found.push_back(*match);
    }
    return found;
  }
  // The nets of the transmissions that it has heard start, in order.
  std::vector<std::string> nets_heard() const;

  Pcm heard;  // Mono.
  bool pushing = true;
  bool reading_events = true;
  sdk::TalkerSink* sink = nullptr;
  std::function<void()> after_pull;  // Every 10 ms, before the push.

 private:
  class RoomNetwork;

  void post(Command command) override;
  sdk::SessionState state() const override { return inbox_.state(); }
  std::unique_ptr<link::Network> make_network(link::Link& link) override;
  void poll();
  void run_sound_card();

  World& world_;
  LinkProfile profile_;
  testing::SeededRandom random_;
  std::deque<float> to_speak_;
  std::vector<sdk::Event> events_;
  ClientNetwork* network_ = nullptr;
  Alarm session_alarm_;
  Alarm sound_card_alarm_;
  sdk::EventInbox inbox_;
  sdk::AudioPort audio_;
  sdk::ClientSession session_;
  sdk::Controller controller_;
};

}  // namespace wilco::sim
