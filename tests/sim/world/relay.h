#pragma once

#include <optional>

#include "services/relay/core/engine.h"
#include "tests/sim/world/world.h"

namespace wilco::sim {

// A client's socket as a relay sees it.
struct Endpoint {
  std::uint32_t client = 0;
  std::uint32_t port = 0;
};

relay::Path path_of(Endpoint endpoint, wire::Carrier carrier = wire::Carrier::kUdp);

// A real Engine with one worker.
class Relay final : relay::Outlet {
 public:
  Relay(World& world, const std::string& name, relay::EngineSettings settings = {});

  void apply(const model::Feed& feed);
  // Since now, unless an earlier time is given.
  void set_control_lost(bool lost, Time since = kNever);
  // What it has to tell control of its rooms.
  model::RelayReport collect();
  void receive(relay::Path path, Bytes datagram);
  // Its port then refuses, until start().
  void crash() { engine_.reset(); }
  void start();

  bool is_running() const { return engine_.has_value(); }
  relay::Engine& engine() { return *engine_; }
  const relay::Counters& counters() const { return counters_; }
  model::WorkerLoad load() const;
  const model::Address& address() const { return address_; }

  bool unreachable = false;  // Datagrams vanish, both ways.
  bool replies_are_lost = false;
  Time frozen_until{};  // Its engine is not polled, and datagrams wait for it.
  std::uint16_t max_datagram = wire::kMaxDatagram;
  std::vector<model::SessionEvent> events;
  std::function<void(const relay::Path&, Bytes)> on_send;

 private:
  wire::Datagram& buffer() override { return buffer_; }
  void send(const relay::Path& path, std::size_t size) override;
  void report(const model::SessionEvent& event) override { events.push_back(event); }
  void poll();

  World& world_;
  model::Address address_;
  relay::EngineSettings settings_;
  testing::SeededRandom random_;
  relay::Counters counters_;
  wire::Datagram buffer_{};
  Alarm alarm_;
  std::optional<relay::Engine> engine_;
};

}  // namespace wilco::sim
