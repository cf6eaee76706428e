#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "services/relay/routing/formations.h"
#include "services/relay/routing/grid.h"
#include "services/relay/routing/net_catalog.h"

namespace wilco::routing {

// A room's nets and members, indexed so that an audience costs its own size to find.
class Roster {
 public:
  explicit Roster(std::pmr::memory_resource* memory) : memory_(memory) {}

  // It ends the room's earlier memberships.
  void set_nets(std::shared_ptr<const NetCatalog> catalog);
  void set_membership(const model::Membership& membership);
  const Member& put(const model::Session& session, Time now);
  void remove(Member& member);
  // Does nothing for a member whose position has been cleared.
  void move(Member& member, const model::Vec3& coordinates);
  Formations& formations() { return formations_; }

  const NetCatalog& catalog() const { return *catalog_; }
  const Formations& formations() const { return formations_; }
  const MemberSet& monitors() const { return monitors_; }
  const model::Net* find_net(model::NetKey key) const { return catalog_->find(key); }
  Member& at(MemberIndex index);
  const Member* find(const model::SessionId& id) const;
  const Member* find_player(const std::string& player) const;

  // kGranted, kNotMember or kNotAllowed.
  model::Floor permission(const Member& member, const model::Net& net) const;

  // Visits each group that the member has on the net, with its id and a function that visits everyone in it.
  // A group, or a member of it, may come twice. A proximity net's group has some who are out of range.
  void for_each_group(const Member& member, const model::Net& net, auto&& visit) const;

 private:
  struct Team {
    GroupId group = 0;
    MemberSet members;
  };
  // By player: true for one whom this room has added to a private net, false for one that it has removed.
  using Overrides = std::unordered_map<std::string, bool>;

  static auto each_of(const MemberSet& members) {
    return [&members](auto&& visit) {
      for (Member* member : members) visit(*member);
    };
  }
  void visit_player(const std::string& player, auto&& visit) const {
    if (const auto found = players_.find(player); found != players_.end()) visit(*found->second);
  }
  const Overrides& overrides_of(const model::Net& net) const;
  bool is_on_private_net(const std::string& player, const model::Net& net) const;
  void for_each_on_private_net(const model::Net& net, auto&& visit) const;
  void reindex(Member& member, const model::Session& from, const model::Session& to);

  std::pmr::memory_resource* memory_;
  std::shared_ptr<const NetCatalog> catalog_ = NetCatalog::none();
  std::unordered_map<const model::Net*, Overrides> overrides_;
  std::vector<std::unique_ptr<Member>> members_;  // By index. Null where one has gone.
  std::vector<MemberIndex> free_indexes_;
  std::unordered_map<model::SessionId, Member*> sessions_;
  std::unordered_map<std::string, Member*> players_;
  MemberSet everyone_;
  MemberSet monitors_;
  GroupId last_group_ = 0;
  std::unordered_map<std::string, Team> teams_;
  Formations formations_{last_group_};
  std::map<double, Grid> grids_;  // By side.
};

void Roster::for_each_on_private_net(const model::Net& net, auto&& visit) const {
  // A table that all rooms share may list far more players than this room has.
  if (everyone_.size() < net.members.size()) {
    for (Member* member : everyone_) {
      if (is_on_private_net(member->session.player, net)) visit(*member);
    }
    return;
  }
  const Overrides& overrides = overrides_of(net);
  for (const std::string& player : net.members) {
    if (!overrides.contains(player)) visit_player(player, visit);
  }
  for (const auto& [player, is_added] : overrides) {
    if (is_added) visit_player(player, visit);
  }
}

void Roster::for_each_group(const Member& member, const model::Net& net, auto&& visit) const {
  const model::Session& session = member.session;
  switch (net.kind) {
    case model::NetKind::kGlobal:
    case model::NetKind::kAtc:
      visit(GroupId{}, each_of(everyone_));
      break;
    case model::NetKind::kTeam:
      if (const auto team = teams_.find(session.team); team != teams_.end()) {
        visit(team->second.group, each_of(team->second.members));
      }
      break;
    case model::NetKind::kFlight:
      formations_.for_each_widened(session, net.scope, [&](const Formations::Node& top) {
        visit(top.group, [&](auto&& visit_member) {
          Formations::for_each_within(top, net.scope, [&](const Formations::Node& node) {
            each_of(node.members)(visit_member);
            visit_player(node.declared.anchor, visit_member);
          });
        });
      });
      break;
    case model::NetKind::kProximity:
      if (session.has_position) {
        visit(GroupId{}, [&](auto&& visit_member) {
          if (session.coordinates)
            grids_.at(Grid::side_for(net.range_m)).for_each_near(*session.coordinates, visit_member);
        });
      }
      break;
    case model::NetKind::kPrivate:
      if (is_on_private_net(session.player, net))
        visit(GroupId{}, [&](auto&& visit_member) { for_each_on_private_net(net, visit_member); });
      break;
  }
}

}  // namespace wilco::routing
