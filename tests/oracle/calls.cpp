#include "tests/oracle/calls.h"

#include <fmt/format.h>

#include "services/control/core/moderation.h"
#include "services/control/core/nets.h"

namespace wilco::oracle {
namespace {

using Admissions = std::vector<control::Admission>;

struct Runner {
  control::World& world;
  const std::string& room;
  Admissions& admissions;

  Status keep(Result<Admissions> result) const {
    WILCO_TRY(result);
    admissions = *std::move(result);
    return {};
  }
  Status operator()(const Admit& call) const {
    return keep(control::admit_all(world, room, {call.spec}, "", ""));
  }
  Status operator()(const Update& call) const {
    return control::update_session(world, room, call.spec, call.mask);
  }
  Status operator()(const Remove& call) const { return control::remove_session(world, room, call.player); }
  Status operator()(const Kick& call) const { return control::kick(world, room, call.player, ""); }
  Status operator()(const Mute& call) const {
    const control::RestrictionKey key{control::Sanction::kMute, room, call.player};
    if (call.muted) WILCO_TRY(control::impose(world, {key}));
    if (!call.muted) WILCO_TRY(control::lift(world, key));
    return {};
  }
  Status operator()(const UpdateFormations& call) const {
    return control::update_formations(world, room, call.formations, call.remove);
  }
  Status operator()(const SetNets& call) const { return control::set_room_nets(world, room, call.nets); }
  Status operator()(const UpdateNetMembers& call) const {
    return control::update_net_members(world, room, call.net, call.add, call.remove);
  }
  Status operator()(const SetRoomState& call) const {
    return keep(control::set_room_state(world, {room, "", call.sessions, call.formations, call.nets}));
  }
};

struct Describer {
  static std::string list(const Ids& ids) { return fmt::format("[{}]", fmt::join(ids, " ")); }
  static std::string show(const control::SessionSpec& spec) {
    const model::Session& session = spec.session;
    return fmt::format("{}/{}/{}{}", session.player, session.team, session.formation,
                       list(spec.private_nets));
  }
  static std::string show(const control::FormationSpec& spec) {
    return fmt::format("{}<{} led by {}{}", spec.formation.id, spec.formation.parent, spec.formation.anchor,
                       list(spec.members));
  }
  static std::string show(const model::Net& net) {
    return net.kind == model::NetKind::kPrivate ? net.id + list(net.members) : "";
  }
  template <typename Item>
  static std::string show(const std::vector<Item>& items) {
    std::string text;
    for (const Item& item : items) text += show(item).empty() ? "" : " " + show(item);
    return text;
  }

  std::string operator()(const Admit& call) const { return "admit " + show(call.spec); }
  std::string operator()(const Update& call) const {
    return fmt::format("update {} with mask {}", show(call.spec), call.mask.to_string());
  }
  std::string operator()(const Remove& call) const { return "remove " + call.player; }
  std::string operator()(const Kick& call) const { return "kick " + call.player; }
  std::string operator()(const Mute& call) const { return (call.muted ? "mute " : "unmute ") + call.player; }
  std::string operator()(const UpdateFormations& call) const {
    return fmt::format("formations{}, removing {}", show(call.formations), list(call.remove));
  }
  std::string operator()(const SetNets& call) const { return "nets" + show(call.nets); }
  std::string operator()(const UpdateNetMembers& call) const {
    return fmt::format("members of {} +{} -{}", call.net, list(call.add), list(call.remove));
  }
  std::string operator()(const SetRoomState& call) const {
    return fmt::format("state{};{};{}", show(call.sessions), show(call.formations),
                       call.nets ? show(*call.nets) : " same nets");
  }
};

}  // namespace

Ids CallMaker::some_players(double chance) {
  Ids chosen;
  for (const std::string& player : players_) {
    if (random_.chance(chance)) chosen.push_back(player);
  }
  return chosen;
}

control::SessionSpec CallMaker::session(const std::string& player) {
  control::SessionSpec spec{{.player = player}};
  model::Session& session = spec.session;
  if (random_.chance(0.9)) session.team = random_.chance(0.65) ? "blue" : "red";
  if (random_.chance(0.6)) session.formation = random_.chance(0.7) ? "viper" : "cobra";
  if (random_.chance(0.8)) session.coordinates = {2000.0 * static_cast<double>(random_.below(3)), 0, 0};
  if (random_.chance(0.1)) session.transmit_nets = {"flight"};
  if (random_.chance(0.2)) spec.private_nets.emplace_back("party");
  if (random_.chance(0.05)) spec.private_nets.emplace_back("crew");
  return spec;
}

model::NetTable CallMaker::table() {
  if (!last_table_.empty() && random_.chance(0.4)) return last_table_;
  last_table_ = model::default_nets();
  last_table_.emplace_back(model::make_net("package", model::NetKind::kFlight)).scope =
      model::FormationLevel::kPackage;
  last_table_.emplace_back(model::make_net("party", model::NetKind::kPrivate)).members = some_players(0.5);
  if (random_.chance(0.7))
    last_table_.emplace_back(model::make_net("crew", model::NetKind::kPrivate)).members = some_players(0.2);
  return last_table_;
}

control::FormationSpec CallMaker::formation(const std::string& id) {
  control::FormationSpec spec{{.id = id}};
  if (id == "strike") {
    spec.formation.level = model::FormationLevel::kPackage;
  } else if (random_.chance(0.3)) {
    spec.formation.parent = "strike";
  }
  if (random_.chance(0.8)) spec.formation.anchor = random_.pick(players_);
  return spec;
}

SetRoomState CallMaker::room_state() {
  SetRoomState call;
  for (const std::string& player : some_players(0.85)) call.sessions.push_back(session(player));
  for (const char* id : {"strike", "viper", "cobra"}) {
    if (random_.chance(0.7)) call.formations.push_back(formation(id));
  }
  if (random_.chance(0.4)) call.nets = table();
  return call;
}

Call CallMaker::next() {
  const std::string player = random_.pick(players_);
  static const Ids formations{"viper", "viper", "cobra", "strike"};
  const std::size_t choice = random_.below(24);
  if (choice < 6) return Admit{session(player)};
  if (choice < 8) return Update{session(player), control::SessionMask().set(control::kTeam)};
  if (choice < 11) return Update{session(player), random_.below(1U << control::kSessionFieldCount)};
  if (choice < 13) return Remove{player};
  if (choice < 14) return Kick{player};
  if (choice < 17) return Mute{player, random_.chance(0.25)};
  if (choice < 20) {
    UpdateFormations call{{formation(random_.pick(formations))}};
    call.formations[0].members = some_players(0.3);
    if (random_.chance(0.2)) call.remove = {random_.pick(formations)};
    return call;
  }
  if (choice < 21) return SetNets{table()};
  if (choice < 22) return UpdateNetMembers{"party", some_players(0.3), some_players(0.2)};
  return room_state();
}

Result<Admissions> run(control::World& world, const std::string& room, const Call& call) {
  Admissions admissions;
  WILCO_TRY(std::visit(Runner{world, room, admissions}, call));
  return admissions;
}

std::string describe(const Call& call) { return std::visit(Describer{}, call); }

}  // namespace wilco::oracle
