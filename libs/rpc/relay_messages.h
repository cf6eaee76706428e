#pragma once

// What control and a relay say to each other, to and from the model's types.

#include <functional>

#include "libs/model/feed.h"
#include "libs/model/report.h"
#include "wilco/v1/relay.pb.h"

namespace wilco::rpc {

v1::AttachRequest to_proto(const model::RelayHello& hello);
v1::AttachRequest to_proto(const model::RelayReport& report);
Result<model::RelayHello> from_proto(const v1::RelayHello& hello);
model::RelayReport from_proto(const v1::RelayReport& report);

// Gives a feed as one or more parts, of which all but the last say `more`. A room is never split.
void split_feed(const model::Feed& feed, const std::function<void(v1::AttachResponse&)>& send);
Status add_feed_part(const v1::AttachResponse& part, model::Feed& feed);

}  // namespace wilco::rpc
