#pragma once

#include <deque>

#include "libs/model/update_assembler.h"
#include "services/control/core/control.h"
#include "tests/sim/world/relay.h"

namespace wilco::sim {

// Control's real core and real relays, with the streams between them played as the two programs play them.
class Cluster {
 public:
  struct Node {
    Node(World& world, const std::string& host) : relay(world, host), name(host) {}

    Relay relay;
    std::string name;      // Its --name, which another may have too.
    bool cut_off = false;  // From control. What is sent meanwhile is lost.
    bool draining = false;
    bool congested = false;  // Its stream takes no more than it must.

    // Kept by the Cluster. A stream's number is 0 when there is none.
    std::uint64_t instance = 0;
    std::string listed_name;
    bool name_was_refused = false;
    std::uint64_t stream_at_relay = 0;
    std::uint64_t stream_at_control = 0;
    bool stream_is_broken = false;
    Time heard_at{};
    model::Revision applied{};
    model::Revision last_revision{};
    model::UpdateAssembler assembler;
    Duration delay{};
  };

  // The relays attach once time passes.
  Cluster(World& world, std::size_t relays);

  Node& add_relay();

  // Returns the revision that holds it, or nothing if it failed or control is down.
  std::optional<model::Revision> write(const std::function<Status(control::World&)>& command);
  bool is_applied(const std::string& room, model::Revision revision) const {
    return control_ && control_->is_applied(room, revision);
  }

  void crash_control();
  void start_control();
  void crash_relay(Node& node);
  void start_relay(Node& node);
  bool has_control() const { return control_.has_value(); }
  const control::Fleet& fleet() { return control_->world().fleet; }

  std::deque<Node> nodes;
  bool lease_lapsed = false;  // Control cannot reach its database.
  std::function<void()> after_control_acts;

 private:
  void tick();
  void tick_relay(Node& node);
  void drive(const std::function<void()>& step);
  Node& listed_as(const std::string& name);
  void connect(Node& node);
  void greet(Node& node, const model::RelayHello& hello, std::uint64_t stream);
  void lose_stream(Node& node);
  void report(Node& node, model::RelayReport report);
  void send_feed(Node& node, model::Feed feed);
  void end_stream_at_control(Node& node);
  void carry(Node& node, std::function<void()> arrive);

  World& world_;
  std::uint64_t term_ = 0;
  std::uint64_t streams_ = 0;
  std::uint64_t instances_ = 0;
  std::uint64_t ticks_ = 0;
  control::State stored_;
  std::optional<control::Control> control_;
};

}  // namespace wilco::sim
