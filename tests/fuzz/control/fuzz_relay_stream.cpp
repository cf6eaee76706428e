// Both directions of a relay's stream. The input is a run of messages, each after a byte that gives its size.

#include "libs/rpc/relay_messages.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wilco;
  rpc::FeedDecoder decoder;
  for (Bytes rest(data, size); !rest.empty() && rest[0] < rest.size(); rest = rest.subspan(1 + rest[0])) {
    if (v1::AttachRequest request; request.ParseFromArray(rest.data() + 1, rest[0])) {
      std::ignore = rpc::from_proto(request.hello());
      std::ignore = rpc::from_proto(request.report());
    }
    v1::AttachResponse part;
    if (part.ParseFromArray(rest.data() + 1, rest[0]) && !decoder.take(part).ok()) break;
  }
  return 0;
}
