#include "tests/sim/clients/whole_client.h"

namespace wilco::sim {

class WholeClient::RoomNetwork final : public ClientNetwork {
 public:
  RoomNetwork(WholeClient& client, link::Link& link)
      : ClientNetwork(client.world_, client.profile_), client_(client), link_(link) {}

  void act(const std::function<void(link::Link&, Time)>& action) override {
    action(link_, client_.world_.now());
    client_.poll();
  }

 private:
  WholeClient& client_;
  link::Link& link_;
};

WholeClient::WholeClient(World& world, const sdk::ClientOptions& options, const LinkProfile& profile)
    : world_(world),
      profile_(profile),
      random_(world.random.next<std::uint64_t>()),
      session_alarm_(world, [this] { poll(); }),
      sound_card_alarm_(world, [this] { run_sound_card(); }),
      audio_(options),
      session_(audio_.exchange(), *this, random_),
      controller_(*this, audio_, options.settings) {
  sound_card_alarm_.set(world.now() + random_.up_to(10ms));
}

WholeClient::~WholeClient() { session_.leave(world_.now()); }

std::vector<std::string> WholeClient::nets_heard() const {
  std::vector<std::string> nets;
  for (const auto& [talker] : told<sdk::TransmissionStarted>()) nets.push_back(talker.net);
  return nets;
}

void WholeClient::post(Command command) {
  command(session_, world_.now());
  poll();
}

std::unique_ptr<link::Network> WholeClient::make_network(link::Link& link) {
  auto network = std::make_unique<RoomNetwork>(*this, link);
  network_ = network.get();
  return network;
}

void WholeClient::poll() {
  session_alarm_.set(session_.poll(world_.now()));
  session_.publish(inbox_);
}

void WholeClient::run_sound_card() {
  sound_card_alarm_.set(world_.now() + 10ms);
  heard.resize(heard.size() + dsp::kBlock);
  audio_.pull(std::span(heard).last(dsp::kBlock), sink, world_.now());
  if (after_pull) after_pull();

  Pcm block(dsp::kBlock * audio_.input_format().channels);
  const auto count = std::min(std::ssize(block), std::ssize(to_speak_));
  std::copy_n(to_speak_.begin(), count, block.begin());
  to_speak_.erase(to_speak_.begin(), to_speak_.begin() + count);
  if (pushing) audio_.push<float>(block);

  while (auto event = reading_events ? inbox_.take_event() : std::nullopt)
    events_.push_back(*std::move(event));
}

}  // namespace wilco::sim
