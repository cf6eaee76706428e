#pragma once

#include <string>
#include <unordered_map>

#include "libs/model/feed.h"

namespace wilco::relay {

// What every worker knows of the whole cluster: enough to check any token and say where its room is.
class Directory {
 public:
  void apply(const model::Feed& feed);
  // Unless it knows of a newer one.
  void place(const model::Placement& placement);

  const model::ClusterSecret* find_secret(std::uint32_t id) const;
  const model::Placement* find_room(const std::string& room) const;
  model::Revision revision() const { return revision_; }
  const std::vector<model::Address>& entry_addresses() const { return entry_addresses_; }

 private:
  model::Revision revision_{};
  std::vector<model::ClusterSecret> secrets_;
  std::vector<model::Address> entry_addresses_;
  std::unordered_map<std::string, model::Placement> placements_;
};

}  // namespace wilco::relay
