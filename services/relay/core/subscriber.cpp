#include "services/relay/core/subscriber.h"

#include "libs/model/check.h"
#include "services/relay/core/outgoing_stream.h"

namespace wilco::relay {

Subscriber::~Subscriber() {
  while (!receptions_.empty()) receptions_.back().stream->forget(*this);
}

// Each listener has its own run of handles, so that gaps in it cannot tell of talk that it does not hear.
wire::Handle Subscriber::attach(OutgoingStream& stream, std::uint32_t position) {
  WILCO_CHECK(receptions_.size() < wire::kHandleMask, "routing caps what one listener hears");
  do {
    last_handle_ = last_handle_ % wire::kHandleMask + 1;
  } while (find_stream(wire::Handle{last_handle_}) != nullptr);
  return receptions_.emplace_back(&stream, position, wire::Handle{last_handle_}).handle;
}

void Subscriber::detach(const OutgoingStream& stream) {
  reception_of(stream) = receptions_.back();
  receptions_.pop_back();
}

Subscriber::Reception& Subscriber::reception_of(const OutgoingStream& stream) {
  const auto found = std::ranges::find(receptions_, &stream, &Reception::stream);
  WILCO_CHECK(found != receptions_.end(), "a stream and its recipients know each other");
  return *found;
}

OutgoingStream* Subscriber::find_stream(wire::Handle handle) const {
  const auto found = std::ranges::find(receptions_, handle, &Reception::handle);
  return found == receptions_.end() ? nullptr : found->stream;
}

void Subscriber::cut_off_all(Time now) {
  while (!receptions_.empty()) receptions_.back().stream->cut_off(*this, now);
}

bool Subscriber::expects_frame(const OutgoingStream* except, Time after, Time by) const {
  return std::ranges::any_of(receptions_, [&](const Reception& reception) {
    const Time due = reception.stream->due_at();
    return due <= by && due > after && reception.stream != except;
  });
}

void Subscriber::queue_voice(Bundler& bundler, const OutgoingStream& from, Time now) {
  bundler.queue_voice(downlink_, now, [&](Time after, Time by) { return expects_frame(&from, after, by); });
}

void Subscriber::queue_reply(Bundler& bundler, Time now) {
  bundler.queue_reply(downlink_, now, [&](Time after, Time by) { return expects_frame(nullptr, after, by); });
}

}  // namespace wilco::relay
