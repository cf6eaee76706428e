#include "tests/sim/world/client.h"

#include <stdexcept>

#include "tests/sim/world/relay.h"

namespace wilco::sim {
namespace {

constexpr std::size_t kFrameBytes = 60;

}  // namespace

Client::Client(World& world, wire::Token token, const LinkProfile& profile)
    : up(profile, world.random.next<std::uint64_t>()),
      down(profile, world.random.next<std::uint64_t>()),
      world_(world),
      id_(static_cast<std::uint32_t>(world.clients.size())),
      random_(world.random.next<std::uint64_t>()),
      alarm_(world, [this] { act([](link::Link& link, Time now) { link.poll(now); }); }) {
  world.clients.push_back(this);
  link::Observer& observer = *this;
  link::Network& network = *this;
  link_.emplace(std::move(token), observer, network, random_);
  alarm_.set(link_->next_deadline());
}

Client::~Client() { world_.clients[id_] = nullptr; }

void Client::act(const std::function<void(link::Link&, Time)>& action) {
  action(*link_, world_.now());
  alarm_.set(link_->next_deadline());
}

void Client::schedule(Time when, std::function<void(link::Link&, Time)> action) {
  world_.at(when, [&world = world_, id = id_, action = std::move(action)] {
    if (Client* self = world.clients[id]) self->act(action);
  });
}

void Client::key_down(std::string_view net, std::int64_t frames, std::string_view text) {
  ++key_presses_;
  next_utterance_ = {.client = id_, .net = model::net_key(net)};
  frames_to_say_ = frames;
  act([&](link::Link& link, Time now) {
    link.begin_transmission(model::net_key(net), text, now);
    tick(link, now);
  });
}

void Client::key_up() {
  ++key_presses_;
  act([](link::Link& link, Time now) { link.end_transmission(now); });
}

void Client::tick(link::Link& link, Time now) {
  Utterance& utterance = *next_utterance_;
  std::array<std::uint8_t, kFrameBytes> payload{};
  wire::Writer{payload}(utterance.client, utterance.tick, now.time_since_epoch().count(), utterance.net);
  const bool is_last = ++utterance.tick == frames_to_say_;
  if (silent && !is_last) {
    link.send_silence(now);
  } else {
    link.send_frame(payload, now, is_last);
  }
  if (is_last) return;
  schedule(now + tick_length, [this, press = key_presses_](link::Link& same_link, Time then) {
    if (press == key_presses_) tick(same_link, then);
  });
}

void Client::open(const link::Route& route) {
  schedule(world_.now(), [this, route](link::Link& link, Time now) {
    const link::PathId path{++last_number_};
    sockets_[path] = {route, last_number_};
    link.on_path(route, path, now);
  });
}

std::vector<Time> Client::arrivals(BadLink& direction, bool over_tcp) const {
  if (over_tcp && direction.profile.loss < 1) return {world_.now() + direction.profile.delay};
  return udp_blocked ? std::vector<Time>{} : direction.arrivals(world_.now());
}

void Client::send(link::PathId path, Bytes datagram) {
  if (on_send) on_send(datagram);
  const Socket& socket = sockets_.at(path);
  const auto found = world_.relays.find(socket.route.address);
  if (found == world_.relays.end() || socket.port == 0 || cannot_reach.contains(socket.route.address)) return;
  if (cannot_send_to.contains(socket.route.address)) return;
  const bool over_tcp = socket.route.carrier == link::Carrier::kTcp;
  for (const Time when : arrivals(up, over_tcp)) {
    world_.at(when, [&world = world_, &relay = *found->second, id = id_, path,
                     from = path_of({id_, socket.port}, over_tcp),
                     bytes = ByteVector(datagram.begin(), datagram.end())] {
      if (relay.unreachable) return;
      if (relay.is_running()) return relay.receive(from, bytes);
      if (Client* self = world.clients[id]) {
        self->schedule(world.now() + self->down.profile.delay,
                       [path](link::Link& link, Time now) { link.on_path_refused(path, now); });
      }
    });
  }
}

void Client::carry_down(std::uint32_t port, bool over_tcp, Bytes datagram) {
  for (const Time when : arrivals(down, over_tcp)) {
    schedule(when,
             [this, port, bytes = ByteVector(datagram.begin(), datagram.end())](link::Link& link, Time now) {
               const auto socket =
                   std::ranges::find(sockets_, port, [](const auto& item) { return item.second.port; });
               if (socket == sockets_.end() || cannot_reach.contains(socket->second.route.address)) return;
               if (cannot_hear.contains(socket->second.route.address)) return;
               link.on_datagram(socket->first, bytes, now);
             });
  }
}

void Client::rebind() {
  for (auto& [path, socket] : sockets_) socket.port = ++last_number_;
}

void Client::change_network() {
  for (auto& [path, socket] : sockets_) socket.port = 0;
}

bool Client::uses_tcp() const {
  return std::ranges::any_of(
      sockets_, [](const auto& item) { return item.second.route.carrier == link::Carrier::kTcp; });
}

std::size_t Client::frames_heard() const {
  std::size_t frames = 0;
  for (const Heard& stream : heard) frames += stream.ticks.size();
  return frames;
}

void Client::forget() {
  heard = std::vector<Heard>();
  streams_.clear();
}

void Client::on_closed(model::CloseReason reason, std::string_view message) {
  closed = reason;
  closed_message = message;
}

void Client::on_stream_start(link::StreamId stream, const link::Speaker& speaker, Time /*now*/) {
  if (!streams_.emplace(stream, heard.size()).second) throw std::logic_error("a stream started twice");
  heard.push_back({std::string(speaker.player), std::string(speaker.text), speaker.net});
}

void Client::on_frame(link::StreamId stream, const link::Frame& frame, Time now) {
  Utterance utterance;
  Duration::rep sent_at = 0;
  wire::Reader{frame.payload}(utterance.client, utterance.tick, sent_at, utterance.net);
  utterance.sent_at = Time(Duration(sent_at));
  Heard& record = heard_as(stream);
  if (static_cast<std::uint16_t>(utterance.tick - frame.tick) != 0 || utterance.net != record.net) {
    throw std::logic_error("a frame came with the wrong tick or net");
  }
  record.ticks.insert(frame.tick);
  record.longest_delay = std::max(record.longest_delay, now - utterance.sent_at);
  record.last_frame_at = now;
  if (on_utterance) on_utterance(utterance);
}

void Client::on_quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time /*now*/) {
  for (std::int64_t tick = first; tick <= last; ++tick) heard_as(stream).quiet_ticks.insert(tick);
}

void Client::on_bearing(link::StreamId stream, const link::Bearing& bearing) {
  heard_as(stream).bearings.push_back(bearing);
}

void Client::on_stream_end(link::StreamId stream, std::int64_t /*end*/, Time now) {
  ++heard_as(stream).ends;
  heard_as(stream).ended_at = now;
}

}  // namespace wilco::sim
