#include "libs/loop/udp_socket.h"

namespace wilco::loop {

UdpSocket::UdpSocket(Loop& loop, std::function<void(Bytes)> on_datagram, Callback on_refused)
    : on_datagram_(std::move(on_datagram)),
      on_refused_(std::move(on_refused)),
      handle_(loop, this, uv_udp_init) {}

bool UdpSocket::connect(const SocketAddress& peer) {
  const auto lend = [](uv_handle_t* handle, std::size_t /*suggested*/, uv_buf_t* buffer) {
    auto& storage = static_cast<UdpSocket*>(handle->data)->buffer_;
    *buffer = uv_buf_init(storage.data(), static_cast<unsigned>(storage.size()));
  };
  const auto receive = [](uv_udp_t* handle, ssize_t size, const uv_buf_t* buffer, const sockaddr* /*from*/,
                          unsigned /*flags*/) {
    auto* self = static_cast<UdpSocket*>(handle->data);
    if (size < 0) self->on_refused_();
    if (size > 0) self->on_datagram_(as_bytes({buffer->base, static_cast<std::size_t>(size)}));
  };
  return uv_udp_connect(handle_.get(), as_sockaddr(peer)) == 0 &&
         uv_udp_recv_start(handle_.get(), lend, receive) == 0;
}

bool UdpSocket::send(Bytes datagram) {
  const uv_buf_t buffer =
      uv_buf_init(const_cast<char*>(as_text(datagram).data()), static_cast<unsigned>(datagram.size()));
  const int status = uv_udp_try_send(handle_.get(), &buffer, 1, nullptr);
  return status >= 0 || status == UV_EAGAIN || status == UV_ENOBUFS;
}

}  // namespace wilco::loop
