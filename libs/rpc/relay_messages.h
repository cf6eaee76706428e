#pragma once

// What control and a relay say to each other, to and from the model's types.

#include <functional>

#include "libs/model/feed.h"
#include "libs/model/report.h"
#include "libs/model/update_assembler.h"
#include "wilco/v1/relay.pb.h"

namespace wilco::rpc {

v1::AttachRequest to_proto(const model::RelayHello& hello);
v1::AttachRequest to_proto(const model::RelayReport& report);
Result<model::RelayHello> from_proto(const v1::RelayHello& hello);
model::RelayReport from_proto(const v1::RelayReport& report);

// Each of these serves one stream, as the shared nets are sent on it only when they change.
class FeedEncoder {
 public:
  // Gives a feed as one or more parts, of which all but the last say `more`. An update is never split.
  void encode(const model::Feed& feed, const std::function<void(const v1::AttachResponse&)>& send);

 private:
  std::shared_ptr<const model::NetTable> shared_nets_;
};

class FeedDecoder {
 public:
  // Returns the feed that this part ends, if any, with whole updates only. After an error, end the stream.
  Result<std::optional<model::Feed>> take(const v1::AttachResponse& part);

 private:
  Status add_rooms(const v1::AttachResponse& part);

  model::Feed feed_;
  std::shared_ptr<const model::NetTable> shared_nets_;
  model::UpdateAssembler assembler_;
};

}  // namespace wilco::rpc
