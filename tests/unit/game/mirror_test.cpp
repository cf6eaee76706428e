#include "clients/game/mirror.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "libs/room/private_nets.h"
#include "libs/rpc/room_messages.h"
#include "services/control/core/control.h"
#include "services/control/core/nets.h"
#include "services/control/core/rooms.h"
#include "tests/oracle/oracle.h"

namespace wilco::game {
namespace {

const std::string kRoom = "match";
const oracle::Ids kPlayers{"ann", "bob", "cat", "dan"};

void to_proto(const control::SessionSpec& spec, v1::Session& out) {
  rpc::to_proto(spec.session, out);
  rpc::assign(*out.mutable_private_nets(), spec.private_nets);
}

void to_proto(const std::vector<control::FormationSpec>& specs, rpc::Repeated<v1::Formation>& out) {
  for (const control::FormationSpec& spec : specs) {
    rpc::to_proto(spec.formation, *out.Add());
    rpc::assign(*out.rbegin()->mutable_members(), spec.members);
  }
}

std::set<std::string> who_hears_whom(const testing::BruteForce& room) {
  std::set<std::string> pairs;
  for (const auto& [talker, ignored] : room.sessions) {
    for (const auto& [listener, session] : room.sessions) {
      for (const auto& [id, net] : room.nets) {
        if (room.hears(session, talker, id))
          pairs.insert(fmt::format("{} hears {} on {}", listener, talker, id));
      }
    }
  }
  return pairs;
}

// Control's core and a game's mirror, given the same calls.
class MirroredRoom {
 public:
  explicit MirroredRoom(testing::SeededRandom& random) : control_({}, 1, {}, random, {}, {}) {
    EXPECT_TRUE(control_.relay_hello({"relay", 1, "", {{{"relay", 7400}}}}).ok());
    EXPECT_TRUE(
        control_.write([](control::World& w) { return control::find_or_create_room(w, kRoom, ""); }).ok());
  }

  bool call(const oracle::Call& call) {
    const auto admissions = control_.write([&](control::World& w) { return oracle::run(w, kRoom, call); });
    if (!admissions.ok()) return false;
    answer_.Clear();
    for (const control::Admission& admission : *admissions) {
      answer_.add_admissions()->set_player(admission.player);
      answer_.mutable_admissions()->rbegin()->set_token(admission.token);
    }
    std::visit([&](const auto& typed) { follow(typed); }, call);
    take(*admissions);
    return true;
  }

  void lose_and_restore() {
    const v1::SetRoomStateRequest request = mirror_.restore_request();
    control::RoomState state{kRoom, "", {}, *rpc::from_proto(request.formations()), *rpc::table_in(request)};
    for (const v1::Session& session : request.sessions())
      state.sessions.push_back({rpc::from_proto(session), {}, rpc::to_vector(session.private_nets())});
    const auto admissions = control_.write([&](control::World& w) {
      EXPECT_TRUE(control::delete_room(w, kRoom).ok());
      w.caller.caller_id = "game";
      return control::restore_room(w, state, 1, rpc::histories_in(request.restore()));
    });
    ASSERT_TRUE(admissions.ok()) << admissions.error().message;
    take(*admissions);
  }

  testing::BruteForce as_control_has_it() {
    testing::BruteForce view;
    for (const auto& [player, record] : stored().sessions) view.sessions[player] = record.session;
    for (const auto& [id, record] : stored().formations) view.formations[id] = record.formation;
    for (const model::Net& net : control::nets_of(control_.world().state, stored())) view.nets[net.id] = net;
    return view;
  }

 private:
  const control::Room& stored() { return control_.world().state.rooms.at(kRoom); }

  void take(const std::vector<control::Admission>& admissions) {
    for (const auto& [player, token, refusal] : admissions) {
      v1::Admission admission;
      admission.set_player(player);
      admission.set_has_left_nets(room::has_left_nets(stored(), player));
      if (token.empty()) mirror_.end_session(player);
      if (!token.empty()) mirror_.take(admission);
    }
  }

  void follow(const oracle::Admit& call) {
    v1::Session session;
    to_proto(call.spec, session);
    mirror_.admit(session);
  }
  void follow(const oracle::Update& call) {
    v1::UpdateSessionRequest request;
    to_proto(call.spec, *request.mutable_session());
    for (std::size_t field = 0; field < call.mask.size(); ++field) {
      if (call.mask[field])
        request.mutable_update_mask()->add_paths(std::string(rpc::kSessionPaths.at(field)));
    }
    if (call.mask.none()) return;
    v1::Session result;
    result.set_player(call.spec.session.player);
    result.mutable_status()->set_has_left_nets(room::has_left_nets(stored(), result.player()));
    mirror_.follow(request, result);
  }
  void follow(const oracle::Remove& call) { mirror_.end_session(call.player); }
  void follow(const oracle::Kick& call) { mirror_.end_session(call.player); }
  void follow(const oracle::UpdateFormations& call) {
    v1::UpdateFormationsRequest request;
    to_proto(call.formations, *request.mutable_formations());
    rpc::assign(*request.mutable_remove(), call.remove);
    mirror_.follow(request);
  }
  void follow(const oracle::SetNets& call) {
    v1::SetNetsRequest request;
    rpc::to_proto(call.nets, *request.mutable_nets()->mutable_nets());
    mirror_.follow(request);
  }
  void follow(const oracle::SetRoomState& call) {
    v1::SetRoomStateRequest request;
    for (const control::SessionSpec& spec : call.sessions) to_proto(spec, *request.add_sessions());
    to_proto(call.formations, *request.mutable_formations());
    if (call.nets) rpc::to_proto(*call.nets, *request.mutable_nets()->mutable_nets());
    mirror_.follow(request, answer_);
  }
  static void follow(const auto& /*call*/) { FAIL() << "wilco::game has no such call"; }

  control::Control control_;
  RoomMirror mirror_{kRoom};
  v1::SetRoomStateResponse answer_;
};

TEST(Mirror, ARestoredRoomIsHeardAsTheRulesSayAndRemembersEveryFormerTeam) {
  int restores = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    testing::SeededRandom random(seed);
    oracle::CallMaker maker(random, kPlayers);
    oracle::Oracle expected({});
    MirroredRoom room(random);
    std::string story = "seed " + std::to_string(seed);
    for (int step = 0; step < 50; ++step) {
      const oracle::Call call = step == 0 ? oracle::SetNets{maker.table()} : maker.next();
      if (std::holds_alternative<oracle::Mute>(call) ||
          std::holds_alternative<oracle::UpdateNetMembers>(call)) {
        room.lose_and_restore();
        expected.forget_moderation();
        story += "\nrestore";
        ++restores;
      } else if (room.call(call)) {
        expected.follow(call);
        story += "\n" + oracle::describe(call);
      }
      std::vector<std::string> wrong;
      std::ranges::set_symmetric_difference(who_hears_whom(room.as_control_has_it()),
                                            who_hears_whom(expected.room()), std::back_inserter(wrong));
      ASSERT_EQ(wrong, std::vector<std::string>()) << story;
    }
  }
  EXPECT_GT(restores, 500);
}

}  // namespace
}  // namespace wilco::game
