#pragma once

// Fields that feeds and reports share.

#include <algorithm>

#include "libs/rpc/convert.h"

namespace wilco::rpc {

inline model::SessionId session_id_from(std::string_view bytes) {
  model::SessionId id;
  std::ranges::copy(as_bytes(bytes.substr(0, id.bytes.size())), id.bytes.begin());
  return id;
}

inline void addresses_to(const std::vector<model::Address>& addresses, Repeated<std::string>& out) {
  for (const model::Address& address : addresses) out.Add(model::to_string(address));
}

inline Status addresses_from(const Repeated<std::string>& texts, std::vector<model::Address>& out) {
  for (const std::string& text : texts) {
    auto address = model::parse_address(text);
    WILCO_TRY(address);
    out.push_back(*std::move(address));
  }
  return {};
}

}  // namespace wilco::rpc
