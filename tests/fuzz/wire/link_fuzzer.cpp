// A client, against a relay that knows its key and says whatever it likes.

#include <cstdlib>
#include <set>
#include <utility>

#include "clients/sdk/link/link.h"
#include "libs/model/text.h"
#include "libs/wire/cipher.h"
#include "libs/wire/handshake.h"
#include "tests/fuzz/wire/script.h"
#include "tests/support/seeded_random.h"

using namespace wilco;
using namespace std::chrono_literals;

namespace {

void require(bool promise) {
  if (!promise) std::abort();
}

class Rig final : link::Network, link::Observer {
 public:
  Rig() {
    poll();
    welcome(1);
  }

  void step(testing::Script& script) {
    switch (script.byte() % 8) {
      case 0:
        link_.on_datagram(hello_path_, script.data(), now_);
        break;
      case 1:
        answer(wire::decode<wire::Answer>(script.data()).value_or(wire::Answer{}));
        break;
      case 2:
        welcome(script.byte());
        break;
      case 3:
        send_sealed(script.data());
        break;
      case 4:
        send_sealed(script.record());
        break;
      case 5:
        send_chunk(wire::Chunk{script.byte(), true, {script.data()}});
        break;
      case 6:
        if (script.byte() % 4 == 0) link_.begin_transmission({}, {}, now_);
        link_.send_frame(script.data(), now_, script.byte() % 4 == 0);
        break;
      default:
        now_ += script.byte() * script.byte() * 100us;
    }
    poll();
  }

 private:
  void open(const link::Route& route) override { to_open_.push_back(route); }
  void close(link::PathId path) override { require(open_.erase(path) == 1); }
  void send(link::PathId path, Bytes datagram) override {
    require(open_.contains(path) && datagram.size() <= wire::kMaxDatagram);
    if (const auto hello = wire::read_hello(datagram)) {
      hello_ = *hello;
      hello_path_ = path;
    }
  }

  void on_stream_start(link::StreamId stream, const link::Speaker& speaker, Time /*now*/) override {
    require(model::is_utf8(speaker.callsign) && model::is_utf8(speaker.text) && stream > last_stream_);
    streams_.insert(last_stream_ = stream);
    require(streams_.size() <= link::kMaxStreams);
  }
  void on_frame(link::StreamId stream, const link::Frame& frame, Time /*now*/) override {
    require(wire::is_frame_size(frame.payload.size()) && frames_.emplace(stream, frame.tick).second);
  }
  void on_stream_end(link::StreamId stream, std::int64_t /*end*/, Time /*now*/) override {
    require(streams_.erase(stream) == 1);
  }
  void on_closed(model::CloseReason /*reason*/, std::string_view message) override {
    require(streams_.empty() && model::is_utf8(message));
  }

  void poll() {
    link_.poll(now_);
    for (const link::Route& route : std::exchange(to_open_, {})) {
      link_.on_path(route, *open_.insert(link::PathId{++paths_}).first, now_);
    }
    (void)link_.frame_boundary_hint(now_);
    (void)link_.next_deadline();
  }

  void answer(const wire::Answer& body) {
    link_.on_datagram(hello_path_, wire::write_answer({}, hello_.mac, body, random_), now_);
  }

  void welcome(std::uint8_t epoch) {
    answer({.kind = wire::Answer::Kind::kCookie, .epoch = model::Epoch{epoch}, .cookie = {epoch, 1}});
    const auto outcome =
        crypto::noise_respond({}, as_bytes(wire::kNoisePrologue), hello_.body.opening,
                              wire::encode(wire::Welcome{.epoch = model::Epoch{epoch}}), random_);
    link_.on_datagram(hello_path_,
                      wire::encode(wire::PacketType::kWelcome, wire::Rest{outcome.value().bytes}), now_);
    cipher_.emplace(outcome->keys);
    sealed_path_ = hello_path_;
  }

  void send_sealed(Bytes records) {
    wire::Datagram datagram;
    const std::size_t size =
        cipher_->seal_downlink(wire::encode(std::uint8_t{0}, wire::Rest{records}), datagram);
    link_.on_datagram(sealed_path_, Bytes(datagram).first(size), now_);
  }

  void send_chunk(const wire::Chunk& chunk) {
    send_sealed(wire::encode(wire::Chunk::kType, as_text(wire::encode(chunk))));
  }

  Time now_{1h};
  testing::SeededRandom random_{1};
  std::vector<link::Route> to_open_;
  std::set<link::PathId> open_;
  std::uint32_t paths_ = 0;
  wire::Hello hello_;
  link::PathId hello_path_{};
  link::PathId sealed_path_{};
  std::optional<wire::Cipher> cipher_;
  link::StreamId last_stream_{};
  std::set<link::StreamId> streams_;
  std::set<std::pair<link::StreamId, std::int64_t>> frames_;
  link::Link link_{{.room = "r", .relays = {{"a", 1}, {"b", 1}}}, *this, *this, random_};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Rig rig;
  for (testing::Script script({data, size}); script.has_more();) rig.step(script);
  return 0;
}
