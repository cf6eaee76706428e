#include "libs/loop/tcp_stream.h"

#include <fmt/core.h>

namespace wilco::loop {
namespace {

// About a quarter of a second of four talkers. The system adds its own overhead to it.
constexpr int kSendBufferBytes = 8192;

// Returns how many bytes the system took, or less than zero.
ssize_t try_write(uv_stream_t* stream, Bytes bytes) {
#ifdef MSG_NOSIGNAL
  // Here libuv's own write raises SIGPIPE in the game when the peer has gone.
  uv_os_fd_t descriptor{};
  if (uv_fileno(reinterpret_cast<uv_handle_t*>(stream), &descriptor) != 0) return -1;
  return ::send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
#else
  const uv_buf_t buffer =
      uv_buf_init(const_cast<char*>(as_text(bytes).data()), static_cast<unsigned>(bytes.size()));
  return uv_try_write(stream, &buffer, 1);
#endif
}

}  // namespace

TcpStream::TcpStream(Loop& loop, std::function<void(Bytes)> on_data, Callback on_closed)
    : on_data_(std::move(on_data)), on_closed_(std::move(on_closed)), handle_(loop, this, uv_tcp_init) {}

bool TcpStream::connect(const SocketAddress& peer) {
  const auto finish = [](uv_connect_t* request, int status) {
    auto* self = static_cast<TcpStream*>(request->handle->data);
    delete request;
    if (self != nullptr && (status < 0 || !self->start())) self->on_closed_();
  };
  auto* request = new uv_connect_t{};
  if (uv_tcp_connect(request, handle_.get(), as_sockaddr(peer), finish) == 0) return true;
  delete request;
  return false;
}

bool TcpStream::accept(uv_stream_t* listener) { return uv_accept(listener, stream()) == 0 && start(); }

bool TcpStream::start() {
  const auto lend = [](uv_handle_t* /*handle*/, std::size_t /*suggested*/, uv_buf_t* buffer) {
    thread_local std::array<char, 16384> storage;
    *buffer = uv_buf_init(storage.data(), static_cast<unsigned>(storage.size()));
  };
  const auto receive = [](uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
    auto* self = static_cast<TcpStream*>(stream->data);
    if (size > 0) self->on_data_(as_bytes({buffer->base, static_cast<std::size_t>(size)}));
    if (size >= 0) return;
    uv_read_stop(stream);
    self->open_ = false;
    self->on_closed_();
  };
  int buffer_bytes = kSendBufferBytes;
  uv_send_buffer_size(handle_.base(), &buffer_bytes);
  uv_tcp_nodelay(handle_.get(), 1);
  open_ = uv_read_start(stream(), lend, receive) == 0;
  send({});
  return open_;
}

std::size_t TcpStream::write_some(Bytes bytes) {
  if (!open_ || bytes.empty()) return 0;
  const ssize_t written = try_write(stream(), bytes);
  return written < 0 ? 0 : static_cast<std::size_t>(written);
}

bool TcpStream::send(Bytes message) {
  unsent_.erase(unsent_.begin(), unsent_.begin() + static_cast<std::ptrdiff_t>(write_some(unsent_)));
  if (!unsent_.empty()) return false;
  const std::size_t written = write_some(message);
  if (open_ && written == 0) return false;
  unsent_.assign(message.begin() + static_cast<std::ptrdiff_t>(written), message.end());
  return true;
}

TcpListener::TcpListener(Loop& loop, std::function<void(uv_stream_t*)> on_connection)
    : on_connection_(std::move(on_connection)), handle_(loop, this, uv_tcp_init) {}

SocketAddress TcpListener::address() const {
  SocketAddress bound{};
  int size = sizeof bound;
  uv_tcp_getsockname(handle_.get(), reinterpret_cast<sockaddr*>(&bound), &size);
  return bound;
}

Status TcpListener::listen(const SocketAddress& address) {
  const auto connected = [](uv_stream_t* listener, int status) {
    if (status == 0) static_cast<TcpListener*>(listener->data)->on_connection_(listener);
  };
  int status = uv_tcp_bind(handle_.get(), as_sockaddr(address), 0);
  if (status == 0) status = uv_listen(reinterpret_cast<uv_stream_t*>(handle_.get()), SOMAXCONN, connected);
  if (status == 0) return {};
  return Error{ErrorCode::kUnavailable, fmt::format("cannot listen on TCP {}: {}",
                                                    to_string(to_address(address)), uv_strerror(status))};
}

}  // namespace wilco::loop
