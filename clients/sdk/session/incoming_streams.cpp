#include "clients/sdk/session/incoming_streams.h"

namespace wilco::sdk {

void IncomingStreams::start(link::StreamId stream, const link::Speaker& speaker, Time now) {
  streams_[stream] = receiver_.start(room_, speaker, now);
}

void IncomingStreams::frame(link::StreamId stream, const link::Frame& frame, Time now) {
  receiver_.frame(heard_as(stream), frame, now);
}

void IncomingStreams::quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time now) {
  receiver_.quiet(heard_as(stream), first, last, now);
}

void IncomingStreams::bearing(link::StreamId stream, const link::Bearing& bearing) {
  receiver_.bearing(heard_as(stream), bearing);
}

void IncomingStreams::end(link::StreamId stream, std::int64_t end, Time now) {
  receiver_.end(heard_as(stream), end, now);
  ended_.push_back(stream);
  if (ended_.size() <= link::kMaxStreams) return;
  streams_.erase(ended_.front());
  ended_.pop_front();
}

TransmissionId IncomingStreams::heard_as(link::StreamId stream) const {
  const auto found = streams_.find(stream);
  return found != streams_.end() ? found->second : TransmissionId{};
}

}  // namespace wilco::sdk
