#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "services/relay/routing/formations.h"
#include "services/relay/routing/grid.h"

namespace wilco::routing {

// A room's nets and members, indexed so that an audience costs its own size to find.
class Roster {
 public:
  explicit Roster(std::pmr::memory_resource* memory) : memory_(memory) {}

  void set_nets(model::NetTable nets);
  void set_membership(const model::Membership& membership) { membership.apply_to(nets_); }
  Member& put(model::Session session, Time now);
  void remove(Member& member);
  // Does nothing for a member whose position has been cleared.
  void move(Member& member, const model::Vec3& coordinates);
  Formations& formations() { return formations_; }

  const model::NetTable& nets() const { return nets_; }
  const Formations& formations() const { return formations_; }
  const MemberSet& monitors() const { return monitors_; }
  const model::Net* find_net(model::NetKey key) const;
  Member* find(const model::SessionId& id) const;
  Member* find_player(const std::string& player) const;

  // kGranted, kNotMember or kNotAllowed.
  model::Floor permission(const Member& member, const model::Net& net) const;

  // Visits each audience that the member has on the net, with its id and a function that visits everyone in
  // it. An audience, or a member of it, may come twice.
  void for_each_audience(const Member& member, const model::Net& net, auto&& visit) const;

 private:
  struct Team {
    GroupId group = 0;
    MemberSet members;
  };

  static auto each_of(const MemberSet& members) {
    return [&members](auto&& visit) {
      for (Member* member : members) visit(*member);
    };
  }
  void visit_player(const std::string& player, auto&& visit) const {
    if (Member* member = find_player(player)) visit(*member);
  }
  void for_each_in_range(const Member& talker, const model::Net& net, auto&& visit) const;
  void reindex(Member& member, const model::Session& from, const model::Session& to);

  std::pmr::memory_resource* memory_;
  model::NetTable nets_;  // Their members are sorted.
  std::unordered_map<model::NetKey, const model::Net*> nets_by_key_;
  std::unordered_map<model::SessionId, std::unique_ptr<Member>> members_;
  std::unordered_map<std::string, Member*> players_;
  MemberSet everyone_;
  MemberSet monitors_;
  GroupId last_group_ = 0;
  std::unordered_map<std::string, Team> teams_;
  Formations formations_{last_group_};
  std::map<double, Grid> grids_;  // By side.
};

void Roster::for_each_in_range(const Member& talker, const model::Net& net, auto&& visit) const {
  const auto& centre = talker.session.coordinates;
  if (!centre) return;
  grids_.at(Grid::side_for(net.range_m)).for_each_near(*centre, [&](Member& near) {
    if ((*near.session.coordinates - *centre).length_squared() <= net.range_m * net.range_m) visit(near);
  });
}

void Roster::for_each_audience(const Member& member, const model::Net& net, auto&& visit) const {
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
        visit(GroupId{}, [&](auto&& visit_member) { for_each_in_range(member, net, visit_member); });
      }
      break;
    case model::NetKind::kPrivate:
      if (std::ranges::binary_search(net.members, session.player)) {
        visit(GroupId{}, [&](auto&& visit_member) {
          for (const std::string& player : net.members) visit_player(player, visit_member);
        });
      }
      break;
  }
}

}  // namespace wilco::routing
