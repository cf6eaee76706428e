#pragma once

// Roughly how many bytes the parts of a feed take, for those who pace a stream. Shared nets are not counted.

#include "libs/model/feed.h"

namespace wilco::model {

std::size_t approximate_size(const Session& session);
std::size_t approximate_size(const RoomUpdate& update);
std::size_t approximate_size(const Placement& placement);
std::size_t approximate_size(const Feed& feed);

}  // namespace wilco::model
