#include "tests/sim/world/client.h"

#include <stdexcept>

#include "libs/wire/codec.h"

namespace wilco::sim {
namespace {

constexpr std::size_t kFrameBytes = 60;

}  // namespace

Client::Client(World& world, wire::Token token, const LinkProfile& profile)
    : ClientNetwork(world, profile),
      world_(world),
      random_(world.random.next<std::uint64_t>()),
      alarm_(world, [this] { act([](link::Link& link, Time now) { link.poll(now); }); }) {
  link::Observer& observer = *this;
  link::Network& network = *this;
  link_.emplace(std::move(token), observer, network, random_);
  alarm_.set(link_->next_deadline());
}

void Client::act(const std::function<void(link::Link&, Time)>& action) {
  action(*link_, world_.now());
  alarm_.set(link_->next_deadline());
}

void Client::key_down(std::string_view net, std::int64_t frames, std::string_view text) {
  ++key_presses_;
  next_utterance_ = {.client = id(), .net = model::net_key(net)};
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

void Client::on_stream_start(link::StreamId stream, const link::Speaker& speaker, Time now) {
  if (!streams_.emplace(stream, heard.size()).second) throw std::logic_error("a stream started twice");
  heard.push_back({std::string(speaker.player), std::string(speaker.text), speaker.net});
  heard.back().started_at = now;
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
  utterance.opens_stream = record.started_at == now;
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
