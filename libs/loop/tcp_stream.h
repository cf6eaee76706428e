#pragma once

#include "libs/loop/handles.h"
#include "libs/loop/resolver.h"

namespace wilco::loop {

// A TCP connection for live data: what cannot be sent now is dropped whole, not queued to arrive stale.
class TcpStream {
 public:
  // Neither callback may destroy the stream. `on_closed` runs at most once.
  TcpStream(Loop& loop, std::function<void(Bytes)> on_data, Callback on_closed);

  bool connect(const SocketAddress& peer);
  bool accept(uv_stream_t* listener);
  // False if the message was dropped.
  bool send(Bytes message);

 private:
  uv_stream_t* stream() const { return reinterpret_cast<uv_stream_t*>(handle_.get()); }
  bool start();
  std::size_t write_some(Bytes bytes);

  std::function<void(Bytes)> on_data_;
  Callback on_closed_;
  bool open_ = false;
  ByteVector unsent_;  // The rest of a message that went in part, or the first while connecting.
  Handle<uv_tcp_t> handle_;
};

class TcpListener {
 public:
  // `on_connection` calls TcpStream::accept with its argument.
  TcpListener(Loop& loop, std::function<void(uv_stream_t*)> on_connection);
  Status listen(const SocketAddress& address);
  SocketAddress address() const;

 private:
  std::function<void(uv_stream_t*)> on_connection_;
  Handle<uv_tcp_t> handle_;
};

}  // namespace wilco::loop
