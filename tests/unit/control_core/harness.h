#pragma once

#include <gmock/gmock.h>

#include "libs/model/update_assembler.h"
#include "services/control/core/control.h"
#include "services/control/core/moderation.h"
#include "services/control/core/sessions.h"
#include "services/control/store/rows.h"
#include "tests/support/seeded_random.h"

namespace wilco::control {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Does with feeds what a relay's tables would.
struct FakeRelay {
  struct Held {
    std::uint32_t worker = 0;
    model::Epoch epoch{};
    std::map<std::string, model::Session> sessions;  // By player.
    std::map<std::string, model::Formation> formations;
    model::NetTable nets;
    std::shared_ptr<const model::NetTable> shared_nets;
  };

  model::RelayHello hello;
  model::WorkerLoad load;
  bool reporting = true;
  bool acknowledging = true;
  model::Revision revision{};
  std::map<std::string, Held> rooms;
  std::map<std::string, model::Placement> placements;
  std::vector<model::EndedSession> ended;
  std::vector<model::ClusterSecret> secrets;
  std::vector<model::Address> entry_addresses;
  std::vector<model::Address> probe_addresses;
  bool has_successor = false;
  bool lease_lapsed = false;
  std::size_t largest_feed = 0;
  model::UpdateAssembler assembler;

  void take(model::Feed feed);
  void take(const model::RoomUpdate& update);
};

// Control's core in virtual time, with its records stored as rows.
class ControlTest : public ::testing::Test {
 protected:
  ControlTest() { restart(); }

  void restart();
  FakeRelay& attach(const std::string& name, const std::string& region = {});
  void reattach(const std::string& name);
  void release(const std::string& relay, const std::string& room);
  void cycle();
  void deliver();
  void pass(Duration time);

  template <typename Command>
  auto write(const Command& command) {
    auto result = control->write(command);
    written = control->write_revision();
    cycle();
    return result;
  }
  std::string join(const std::string& room, model::Session session,
                   std::vector<std::string> private_nets = {});
  Status change(const std::string& room, model::Session session, std::initializer_list<SessionField> fields);
  void sanction(RestrictionKey key, WallTime until = kForever);

  World& world() { return control->world(); }
  bool applied(const std::string& room) const { return control->is_applied(room, written); }
  std::string home_of(const std::string& room);
  // As the room's relay has it.
  FakeRelay::Held& held(const std::string& room) { return relays.at(home_of(room)).rooms.at(room); }
  model::Session& seen(const std::string& room, const std::string& player) {
    return held(room).sessions.at(player);
  }

  testing::SeededRandom random{1};
  Options options;
  bool relays_are_extended = true;  // Those attached from now on.
  Time now{1h};
  WallTime wall{1000h};
  std::uint64_t term = 0;
  std::map<std::string, std::string> disk;
  std::optional<Control> control;
  std::map<std::string, FakeRelay> relays;
  std::vector<Event> events;
  model::Revision written{};
};

template <typename T>
std::string error_of(const Result<T>& result) {
  return result.ok() ? "no error" : result.error().message;
}

}  // namespace wilco::control
