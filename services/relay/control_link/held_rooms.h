#pragma once

#include <map>

#include "libs/model/feed.h"
#include "libs/model/report.h"

namespace wilco::relay {

// The rooms that a relay's workers have, or will have once they have caught up with the feeds. A hello lists
// these. The workers are not asked, since a busy one would not answer and its rooms would go unmentioned.
class HeldRooms {
 public:
  void follow(const model::Feed& feed);
  void release(const std::vector<model::HeldRoom>& released);
  std::vector<model::HeldRoom> list() const;
  bool empty() const { return epochs_.empty(); }

 private:
  std::map<std::pair<std::string, std::uint32_t>, model::Epoch> epochs_;  // By room and worker.
};

}  // namespace wilco::relay
