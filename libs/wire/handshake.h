#pragma once

// The three packets that come before a connection.

#include <optional>
#include <string>

#include "libs/crypto/noise.h"
#include "libs/model/reasons.h"
#include "libs/wire/packet.h"
#include "libs/wire/token.h"

namespace wilco::wire {

inline constexpr std::uint8_t kProtocolVersion = 1;
// Hellos are padded to this, and no reply to one is longer.
inline constexpr std::size_t kHelloBytes = 512;
inline constexpr std::string_view kNoisePrologue = "wilco 1";

using Mac = std::array<std::uint8_t, 16>;
using Cookie = std::array<std::uint8_t, 16>;

// The same in every version, so that any relay can tell any client that their versions differ.
struct HelloPrefix {
  std::uint8_t version = kProtocolVersion;
  std::uint32_t secret_id = 0;
  model::SessionId session;
  std::string_view room;

  static void fields(auto& io, auto& self) { io(self.version, self.secret_id, self.session, self.room); }
};

struct HelloBody {
  model::Revision issued{};
  std::uint64_t instance = 0;  // Random for each client, to tell its return from a second client.
  bool resuming = false;       // It has been connected before.
  Cookie cookie{};
  crypto::NoiseOpening opening{};

  static void fields(auto& io, auto& self) {
    io(self.issued, self.instance, self.resuming, self.cookie, self.opening);
  }
};

struct Hello {
  Mac mac{};
  HelloPrefix prefix;
  HelloBody body;  // Meaningless in another version.
};

ByteVector write_hello(const crypto::Key& psk, const HelloPrefix& prefix, const HelloBody& body);
// Checks the form alone.
std::optional<Hello> read_hello(Bytes datagram);
// `datagram` has passed read_hello().
Mac hello_mac(const crypto::Key& psk, Bytes datagram);

// A relay's reply to a hello, for which it keeps no state.
struct Answer {
  enum class Kind : std::uint8_t {
    kRefused = 0,    // For good: `reason` and `message`.
    kTryAgain = 1,   // It does not know enough yet, or is busy.
    kRedirect = 2,   // The room is at `addresses`, at `epoch`.
    kCookie = 3,     // The same, and that is here: send the hello again with `cookie`.
    kConnected = 4,  // The same, and this client has a connection here already.
  };
  Kind kind = Kind::kTryAgain;
  model::CloseReason reason{};
  std::string message;
  model::Epoch epoch{};
  Cookie cookie{};
  std::vector<model::Address> addresses;
  Mac proof{};  // Of `epoch` and `addresses`.

  static void fields(auto& io, auto& self) {
    io(self.kind, self.reason, self.message, self.epoch, self.cookie, self.addresses, self.proof);
  }
};

// Lets a client carry news of a placement from one relay to another.
Mac placement_proof(const model::ClusterSecret& secret, const model::Placement& placement);

// An answer that gives the placement and its proof, with as many of its addresses as fit.
Answer answer_with(Answer::Kind kind, const model::ClusterSecret& secret, model::Placement placement);

ByteVector write_answer(const crypto::Key& psk, const Mac& hello, const Answer& answer,
                        crypto::Random& random);
std::optional<Answer> read_answer(const crypto::Key& psk, const Mac& hello, Bytes datagram);

// The payload of the second Noise message.
struct Welcome {
  ConnectionId connection{};
  model::Epoch epoch{};
  std::string relay;

  static void fields(auto& io, auto& self) { io(self.connection, self.epoch, self.relay); }
};

}  // namespace wilco::wire
