#pragma once

#include <memory>

#include "clients/sdk/link/link.h"
#include "libs/loop/handles.h"

namespace wilco::transport {

class LinkSockets;

// A Link on real sockets and a real clock. It starts to join at once, and belongs to the loop's thread.
class SocketLink {
 public:
  // `after_input` runs after each batch of the observer's callbacks that a datagram or a timer caused. It
  // may use the Link, but not destroy this object.
  SocketLink(loop::Loop& loop, wire::Token token, link::Observer& observer, loop::Callback after_input);
  ~SocketLink();

  link::Link& link() { return link_; }
  // Call after using link() from anywhere but `after_input`.
  void reschedule() { timer_.set(link_.next_deadline()); }

 private:
  loop::Callback after_input_;
  std::unique_ptr<LinkSockets> sockets_;
  link::Link link_;
  loop::Timer timer_;
};

}  // namespace wilco::transport
