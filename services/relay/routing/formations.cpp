#include "services/relay/routing/formations.h"

#include <algorithm>
#include <utility>

namespace wilco::routing {

Formations::Node& Formations::node(const std::string& id) {
  const auto [found, is_new] = nodes_.try_emplace(id);
  if (is_new) found->second = {.group = ++last_group_, .declared = {.id = id}};
  return found->second;
}

const Formations::Node* Formations::find(const std::string& id) const {
  const auto found = nodes_.find(id);
  return found == nodes_.end() ? nullptr : &found->second;
}

void Formations::put(const model::Formation& formation) {
  Node& self = node(formation.id);
  undeclare(self);
  self.declared = formation;
  self.is_declared = true;
  if (!formation.anchor.empty()) anchored_.emplace(formation.anchor, &self);
  if (!formation.parent.empty() && formation.parent != formation.id) {
    self.parent = &node(formation.parent);
    self.parent->children.insert(&self);
  }
}

void Formations::remove(const std::string& id) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  undeclare(found->second);
  prune(found->second);
}

void Formations::leave(const std::string& id, Member& member) {
  Node& self = node(id);
  self.members.erase(&member);
  prune(self);
}

void Formations::undeclare(Node& node) {
  const auto [first, last] = anchored_.equal_range(node.declared.anchor);
  const auto own = std::find_if(first, last, [&](const auto& item) { return item.second == &node; });
  if (own != last) anchored_.erase(own);
  if (Node* parent = std::exchange(node.parent, nullptr)) {
    parent->children.erase(&node);
    prune(*parent);
  }
  node.declared = {.id = node.declared.id};
  node.is_declared = false;
}

void Formations::prune(Node& node) {
  if (!node.is_declared && node.members.empty() && node.children.empty())
    nodes_.erase(nodes_.find(node.declared.id));
}

const Formations::Node& Formations::widen(const Node& node, model::FormationLevel scope) {
  const Node* top = &node;
  while (top->parent != nullptr && is_below(*top, *top->parent) && top->parent->declared.level <= scope) {
    top = top->parent;
  }
  return *top;
}

std::vector<std::string> Formations::declared_ids() const {
  std::vector<std::string> ids;
  for (const auto& [id, node] : nodes_) {
    if (node.is_declared) ids.push_back(id);
  }
  return ids;
}

}  // namespace wilco::routing
