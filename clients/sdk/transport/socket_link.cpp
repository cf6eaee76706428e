#include "clients/sdk/transport/socket_link.h"

#include "clients/sdk/transport/link_sockets.h"

namespace wilco::transport {

SocketLink::SocketLink(loop::Loop& loop, wire::Token token, link::Observer& observer,
                       loop::Callback after_input)
    : after_input_([this, after_input = std::move(after_input)] {
        after_input();
        reschedule();
      }),
      sockets_(std::make_unique<LinkSockets>(loop, link_, ProxySettings{}, after_input_)),
      link_(std::move(token), observer, *sockets_, crypto::system_random()),
      timer_(loop, [this] {
        link_.poll(loop::now());
        after_input_();
      }) {
  reschedule();
}

SocketLink::~SocketLink() = default;

}  // namespace wilco::transport
