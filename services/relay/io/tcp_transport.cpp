#include "services/relay/io/tcp_transport.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

// Only the engine's sealed packets keep a connection open, so a peer without a token cannot, however it
// drips.
constexpr Duration kTimeToProve = 5s;
constexpr Duration kTimeWithoutTraffic = 15s;
constexpr std::size_t kMaxStrangers = 512;
constexpr std::size_t kMaxTcpStreams = 10'000;
// For the link to control, name lookups and the health checks.
constexpr rlim_t kReservedDescriptors = 64;

// Descriptors are given out lowest first, so the next one shows how many are left.
bool is_short_of_descriptors(const uv_stream_t* listener) {
  uv_os_fd_t any = -1;
  rlimit limit{};
  if (uv_fileno(reinterpret_cast<const uv_handle_t*>(listener), &any) != 0 ||
      getrlimit(RLIMIT_NOFILE, &limit) != 0)
    return false;
  const int next = fcntl(any, F_DUPFD_CLOEXEC, 0);
  if (next < 0) return true;
  ::close(next);
  return static_cast<rlim_t>(next) >= limit.rlim_cur - std::min(kReservedDescriptors, limit.rlim_cur / 4);
}

}  // namespace

TcpTransport::TcpTransport(loop::Loop& loop, Counters& counters, Receiver receiver,
                           loop::Callback after_input)
    : loop_(loop),
      counters_(counters),
      receiver_(std::move(receiver)),
      after_input_(std::move(after_input)),
      free_closed_(loop, [this] { closed_.clear(); }),
      sweeper_(loop, [this] { sweep(); }),
      listener_(loop, [this](uv_stream_t* listener) { accept(listener); }) {
  framed_.reserve(2 * wire::kMaxDatagram);
}

void TcpTransport::accept(uv_stream_t* listener) {
  const bool is_full = streams_.size() == kMaxTcpStreams || is_short_of_descriptors(listener);
  // When full it refuses this one too, which finds the freed place when it tries again.
  if (strangers_.size() == kMaxStrangers || (is_full && !strangers_.empty())) close(*strangers_.begin());
  // Nothing closed is in a callback now, and a flood of connections must not wait for the loop to free them.
  closed_.clear();
  const PeerId id = ++last_id_;
  auto stream = std::make_unique<TcpPeer>();
  stream->expires_at = loop::now() + kTimeToProve;
  stream->socket.emplace(loop_, [this, id](Bytes data) { on_data(id, data); }, [this, id] { close(id); });
  if (!stream->socket->accept(listener) || is_full) return;
  if (streams_.empty()) sweeper_.set(loop::now() + 1s);
  streams_.emplace(id, std::move(stream));
  strangers_.insert(id);
  counters_.tcp_connections.add();
}

void TcpTransport::on_data(PeerId id, Bytes data) {
  const auto stream = streams_.find(id);
  if (stream == streams_.end()) return;
  Path path{.carrier = wire::Carrier::kTcp};
  std::memcpy(path.bytes.data(), &id, sizeof id);
  const Time now = loop::now();
  if (!stream->second->deframer.feed(data, [&](Bytes datagram) { receiver_(path, datagram, now); })) {
    counters_.drop(Drop::kMalformed);
    close(id);
  }
  after_input_();
}

void TcpTransport::send(const Path& path, Bytes datagram) {
  PeerId id = 0;
  std::memcpy(&id, path.bytes.data(), sizeof id);
  const auto stream = streams_.find(id);
  if (stream == streams_.end()) return counters_.drop(Drop::kSendFailed);
  framed_.clear();
  wire::append_framed(framed_, datagram);
  if (!stream->second->socket->send(framed_)) return counters_.drop(Drop::kTcpBacklog);
  if (!wire::has_type(datagram, wire::PacketType::kDownlink)) return;
  stream->second->expires_at = loop::now() + kTimeWithoutTraffic;
  strangers_.erase(id);
}

void TcpTransport::close(PeerId id) {
  auto stream = streams_.extract(id);
  if (!stream) return;
  strangers_.erase(id);
  closed_.push_back(std::move(stream.mapped()));
  free_closed_.notify();
  counters_.tcp_connections.add(-1);
}

void TcpTransport::sweep() {
  const Time now = loop::now();
  for (auto item = streams_.begin(); item != streams_.end();) {
    const auto& [id, stream] = *item++;
    if (now >= stream->expires_at) close(id);
  }
  if (!streams_.empty()) sweeper_.set(now + 1s);
}

}  // namespace wilco::relay
