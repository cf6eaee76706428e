#pragma once

#include <optional>
#include <vector>

#include "clients/sdk/link/open_path.h"
#include "libs/wire/handshake.h"

namespace wilco::link {

// One round of asking relays for the room: hellos, redirects and the handshake. A connection that is only
// in doubt goes on beside it.
class Search {
 public:
  struct Plan {
    std::vector<model::Address> addresses;  // The likeliest first.
    Duration stagger{};                     // How long the first is given before the others are asked.
    bool with_tcp = true;                   // If UDP brings no answer.
    Duration length{};
  };
  struct Identity {
    const wire::Token& token;
    std::uint64_t instance;
    bool resuming;
  };
  struct Reply {
    SharedPath path;
    wire::Answer answer;
  };
  struct Handshake {
    SharedPath path;
    wire::Welcome welcome;
    crypto::TransportKeys keys;
  };

  Search(const Identity& identity, const Plan& plan, Network& network, crypto::Random& random, Time now);

  void on_path(SharedPath path, Time now);
  std::optional<Reply> read_answer(PathId path, Bytes datagram);
  std::optional<Handshake> read_welcome(PathId path, Bytes datagram) const;

  // Asks these too, unless it has already.
  void follow(const std::vector<model::Address>& addresses, Time now);
  // Takes up a relay's offer of a cookie.
  void accept(const Reply& offer, Time now);

  void poll(Time now);
  Time next_deadline() const;
  bool is_over(Time now) const { return now >= ends_at_; }

 private:
  struct Lead {
    Route route;
    Time open_at;  // kNever once opened or given up.
  };
  struct Attempt {
    SharedPath path;
    wire::Cookie cookie{};
    wire::Mac mac{};  // Of the latest hello.
    int hellos = 0;
    Time resend_at{};
  };

  void add_lead(const model::Address& address, Time open_at);
  void send_hello(Attempt& attempt, Time now);
  void extend(Time now);

  Identity identity_;
  bool with_tcp_;
  Network& network_;
  crypto::Random& random_;
  crypto::NoiseInitiator noise_;
  std::vector<Lead> leads_;
  std::vector<Attempt> attempts_;
  Time ends_at_;
  Time ends_by_;
};

// Between three quarters of `duration` and five, so that clients that lost a relay together spread out.
Duration jittered(Duration duration, crypto::Random& random);

}  // namespace wilco::link
