// A relay, against strangers and against clients who hold real tokens and seal whatever they like, while
// control changes the room.

#include <cstdlib>

#include "libs/wire/tcp_framing.h"
#include "services/relay/core/engine.h"
#include "tests/fuzz/wire/script.h"
#include "tests/support/seeded_random.h"

using namespace wilco;
using namespace std::chrono_literals;

namespace {

const model::ClusterSecret kSecret{1, {1}};
constexpr std::uint8_t kPlayers = 3;

model::Session session_of(std::uint8_t number, std::uint8_t traits = 0) {
  return {.id = {{number}},
          .player = std::to_string(number),
          .team = (traits & 1) != 0 ? "red" : "blue",
          .formation = (traits & 2) != 0 ? "" : "viper",
          .has_position = (traits & 4) == 0,
          .coordinates = model::Vec3{1000.0 * number, 0, 0},
          .priority = traits & 8,
          .monitor = (traits & 16) != 0,
          .muted_for = (traits & 32) != 0 ? 1s : 0s};
}

class Rig final : relay::Outlet {
 public:
  Rig() {
    for (model::Net& net : nets_) net.max_talkers = 1;
    model::RoomUpdate room{.room = "r", .epoch = model::Epoch{1}, .snapshot = true, .nets = nets_};
    for (std::uint8_t i = 0; i < kPlayers; ++i) room.sessions.push_back(session_of(i));
    engine_.apply({.secrets = {{kSecret}}, .rooms = {room}}, now_);
    for (std::uint8_t i = 0; i < kPlayers; ++i) join(i);
    if (counters_.connections.get() != kPlayers) std::abort();
  }

  void step(testing::Script& script) {
    const std::uint8_t choice = script.byte();
    const auto player = static_cast<std::uint8_t>(choice / 10 % kPlayers);
    switch (choice % 10) {
      case 0:
        return engine_.on_datagram({}, script.data(), now_);
      case 1:
        return send_hello(player, script.data());
      case 2:
        return send_sealed(player, script.data());
      case 3:
        return send_sealed(player, script.record(), {{script.byte()}});
      case 4:
        return talk(player, script);
      case 5:
        return send_record(player, wire::Chunk{script.byte(), true, {script.data()}});
      case 6:
        return update({.sessions = {session_of(player, script.byte())}});
      case 7:
        return reshape(player, script.byte());
      case 8:
        deframer_ = {};
        (void)deframer_.feed(script.data(), [&](Bytes datagram) { engine_.on_datagram({}, datagram, now_); });
        return;
      default:
        return engine_.poll(now_ += script.byte() * script.byte() * 300us);
    }
  }

 private:
  struct Peer {
    wire::ConnectionId id;
    wire::Cipher cipher;
    std::uint16_t next_chunk = 0;
  };

  wire::Datagram& buffer() override { return buffer_; }
  void send(const relay::Path& /*path*/, std::size_t size) override {
    if (size > wire::kMaxDatagram) std::abort();
    last_ = Bytes(buffer_).first(size);
  }
  void report(const model::SessionEvent& /*event*/) override {}

  static crypto::Key psk_of(std::uint8_t player) { return wire::derive_psk(kSecret, "r", {{player}}); }

  // Again, too: as the same client, or as another. The session or the room may be gone by then.
  void join(std::uint8_t player, std::uint64_t instance = 0) {
    const crypto::NoiseInitiator noise(psk_of(player), as_bytes(wire::kNoisePrologue), random_);
    wire::HelloBody body{.instance = instance, .opening = noise.opening()};
    const auto say_hello = [&] {
      const ByteVector hello =
          wire::write_hello(psk_of(player), {.secret_id = 1, .session = {{player}}, .room = "r"}, body);
      engine_.on_datagram({}, hello, now_);
      return wire::read_hello(hello)->mac;
    };
    const wire::Mac mac = say_hello();
    const auto answer = wire::read_answer(psk_of(player), mac, last_);
    if (!answer) return;
    body.cookie = answer->cookie;
    say_hello();
    engine_.poll(now_);
    const auto outcome = noise.finish(last_.subspan(1));
    if (!outcome) return;
    peers_[player].emplace(wire::decode<wire::Welcome>(outcome->bytes)->connection,
                           wire::Cipher(outcome->keys));
    subscribe(player, true);
    engine_.poll(now_);
  }

  void subscribe(std::uint8_t player, bool voice) {
    const ByteVector message = wire::encode(wire::Subscriptions::kType, wire::Subscriptions{voice});
    send_record(player, wire::Chunk{peers_[player]->next_chunk++, true, {message}});
  }

  void send_hello(std::uint8_t player, Bytes rest) {
    ByteVector hello(wire::kHelloBytes);
    const wire::HelloPrefix prefix{.secret_id = 1, .session = {{player}}, .room = "r"};
    wire::Writer{hello}(wire::PacketType::kHello, wire::Mac{}, prefix, wire::Rest{rest});
    wire::Writer{hello}(wire::PacketType::kHello, wire::hello_mac(psk_of(player), hello));
    engine_.on_datagram({}, hello, now_);
  }

  void send_sealed(std::uint8_t player, Bytes plaintext, const relay::Path& path = {}) {
    wire::Datagram datagram;
    const std::size_t size = peers_[player]->cipher.seal_uplink(peers_[player]->id, plaintext, datagram);
    engine_.on_datagram(path, Bytes(datagram).first(size), now_);
  }

  void send_record(std::uint8_t player, const auto& record) {
    ByteVector plaintext(wire::record_size(record));
    wire::Writer writer(plaintext);
    wire::put_record(writer, record);
    send_sealed(player, plaintext);
  }

  // Nothing would hit on a net's key by chance.
  void talk(std::uint8_t player, testing::Script& script) {
    const std::uint8_t bits = script.byte();
    const wire::Talk talk{model::TransmissionId{script.byte()},
                          model::net_key(nets_[bits % 4].id),
                          script.byte(),
                          {},
                          (bits & 4) != 0,
                          as_text(script.data())};
    if ((bits & 8) != 0) return send_record(player, wire::Over{talk});
    if ((bits & 16) != 0) return send_record(player, wire::Silence{talk});
    send_record(player, wire::Voice{talk, false, {ByteVector(std::size_t{2} * script.byte())}});
  }

  void reshape(std::uint8_t player, std::uint8_t bits) {
    if (bits < 24) return join(player, bits % 2);
    if (bits < 40) return subscribe(player, bits % 2 == 0);
    if (bits < 56) return send_record(player, wire::Ack{static_cast<std::uint16_t>(bits - 40)});
    if (bits < 64) return update({.ended = {{{{player}}}}});
    if (bits < 128) return update({.nets = model::NetTable(nets_.begin() + bits % 4, nets_.end())});
    if (bits < 192) return update({.formations = {{"viper", {}, "", std::to_string(player)}}});
    engine_.apply({.snapshot = bits % 2 == 0, .placements = {{"r", model::Epoch{bits}, {{"elsewhere", 1}}}}},
                  now_);
  }

  void update(model::RoomUpdate update) {
    update.room = "r";
    update.epoch = model::Epoch{1};
    engine_.apply({.rooms = {std::move(update)}}, now_);
  }

  Time now_{1h};
  model::NetTable nets_ = model::default_nets();
  testing::SeededRandom random_{1};
  relay::Counters counters_;
  wire::Datagram buffer_{};
  Bytes last_;
  wire::Deframer deframer_;
  std::array<std::optional<Peer>, kPlayers> peers_;
  relay::Engine engine_{{}, 0, *this, counters_, random_};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Rig rig;
  for (testing::Script script({data, size}); script.has_more();) rig.step(script);
  return 0;
}
