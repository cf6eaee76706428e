#pragma once

#include <string>
#include <vector>

#include "libs/crypto/hash.h"
#include "libs/model/feed.h"
#include "libs/model/result.h"

namespace wilco::wire {

inline constexpr std::size_t kMaxTokenAddresses = 8;

// What a player needs to join. It is a secret.
struct Token {
  std::string room;
  model::SessionId session;
  std::uint32_t secret_id = 0;
  // The revision that admitted the session, or a later one. It lets a relay tell "not yet" from "no more".
  model::Revision issued{};
  crypto::Key psk{};
  std::vector<model::Address> relays;  // 1 to kMaxTokenAddresses, the likeliest first.

  bool operator==(const Token&) const = default;
  static void fields(auto& io, auto& self) {
    io(self.room, self.session, self.secret_id, self.issued, self.psk, self.relays);
  }
};

crypto::Key derive_psk(const model::ClusterSecret& secret, std::string_view room,
                       const model::SessionId& session);

Token make_token(const model::ClusterSecret& secret, std::string room, const model::SessionId& session,
                 model::Revision issued, std::vector<model::Address> relays);

std::string format_token(const Token& token);

// Ignores white space and a byte order mark. The error names the damage and never quotes the text.
Result<Token> parse_token(std::string_view text);

}  // namespace wilco::wire
