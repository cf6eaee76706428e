#pragma once

#include <map>

#include "libs/model/feed.h"

namespace wilco::model {

// Joins the pieces of one stream's room updates, so that a worker applies each update whole.
//
// The room goes on changing while its pieces are sent. So a session may come more than once, and then the
// last counts; and one that the update ends is left out. A piece that follows none starts afresh.
class UpdateAssembler {
 public:
  // Takes the pieces out of the feed, and puts their sessions in the updates that end them.
  void assemble(Feed& feed);

 private:
  std::map<std::pair<std::string, std::uint32_t>, std::vector<Session>> pieces_;  // By room and worker.
};

}  // namespace wilco::model
