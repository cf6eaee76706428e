#pragma once

#include <map>
#include <memory>
#include <set>

#include "libs/loop/tcp_stream.h"
#include "libs/wire/tcp_framing.h"
#include "services/relay/core/counters.h"
#include "services/relay/io/transport.h"

namespace wilco::relay {

// The same datagrams over TCP, for clients whose UDP is blocked. libuv pushes what it reads, so this has no
// batch to pull: it calls the receiver, then `after_input`.
class TcpTransport {
 public:
  TcpTransport(loop::Loop& loop, Counters& counters, Receiver receiver, loop::Callback after_input);

  Status listen(const loop::SocketAddress& address) { return listener_.listen(address); }
  loop::SocketAddress address() const { return listener_.address(); }
  void send(const Path& path, Bytes datagram);

 private:
  using PeerId = std::uint64_t;
  struct TcpPeer {
    std::optional<loop::TcpStream> socket;
    wire::Deframer deframer;
    Time expires_at;
  };

  void accept(uv_stream_t* listener);
  void on_data(PeerId id, Bytes data);
  void close(PeerId id);
  void sweep();

  loop::Loop& loop_;
  Counters& counters_;
  Receiver receiver_;
  loop::Callback after_input_;
  std::map<PeerId, std::unique_ptr<TcpPeer>> streams_;
  std::set<PeerId> strangers_;  // Those that the engine has sent no sealed packet, oldest first.
  std::vector<std::unique_ptr<TcpPeer>> closed_;  // Kept until their callbacks have returned.
  PeerId last_id_ = 0;
  ByteVector framed_;
  loop::Wakeup free_closed_;
  loop::Timer sweeper_;
  loop::TcpListener listener_;
};

}  // namespace wilco::relay
