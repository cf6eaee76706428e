#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "services/relay/routing/transmission.h"

namespace wilco::routing {

// A room's tree of elements, flights and packages. One that is named but was never declared is a flight.
class Formations {
 public:
  struct Node {
    GroupId group = 0;
    model::Formation declared;
    bool is_declared = false;
    Node* parent = nullptr;
    std::unordered_set<Node*> children;
    MemberSet members;
  };

  explicit Formations(GroupId& last_group) : last_group_(last_group) {}

  void put(const model::Formation& formation);
  void remove(const std::string& id);
  void join(const std::string& id, Member& member) { node(id).members.insert(&member); }
  void leave(const std::string& id, Member& member);

  const Node* find(const std::string& id) const;
  std::vector<std::string> declared_ids() const;

  // Visits each formation that the session is in or anchors, widened to `scope`. One may come twice.
  void for_each_widened(const model::Session& session, model::FormationLevel scope, auto&& visit) const {
    if (const Node* own = find(session.formation)) visit(widen(*own, scope));
    const auto [first, last] = anchored_.equal_range(session.player);
    for (auto item = first; item != last; ++item) visit(widen(*item->second, scope));
  }

  // Visits the formations that widen to `top`.
  static void for_each_within(const Node& top, model::FormationLevel scope, auto&& visit) {
    visit(top);
    if (top.declared.level > scope) return;
    for (const Node* child : top.children) {
      if (is_below(*child, top)) for_each_within(*child, scope, visit);
    }
  }

 private:
  // Control refuses any other link. Ignoring one here rules out a cycle.
  static bool is_below(const Node& child, const Node& parent) {
    return parent.is_declared && child.declared.level < parent.declared.level;
  }
  static const Node& widen(const Node& node, model::FormationLevel scope);
  Node& node(const std::string& id);
  void undeclare(Node& node);
  void prune(Node& node);

  GroupId& last_group_;
  std::unordered_map<std::string, Node> nodes_;
  std::unordered_multimap<std::string, Node*> anchored_;  // By player.
};

}  // namespace wilco::routing
