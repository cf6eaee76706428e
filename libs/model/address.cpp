#include "libs/model/address.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "libs/model/text.h"

namespace wilco::model {

Result<Address> parse_address(std::string_view text) {
  const auto refuse = [&](std::string_view why) {
    return invalid_argument(fmt::format("address {}: {}", quoted(text), why));
  };
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return refuse("expected HOST:PORT");

  Address address;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + colon + 1, end, address.port);
  if (parsed.ec != std::errc{} || parsed.ptr != end)
    return refuse("the port must be a number from 0 to 65535");

  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.contains(':')) {
    return refuse("an IPv6 address needs brackets, as in [::1]:7000");
  }
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(".-_:%").contains(static_cast<char>(c));
  };
  if (host.empty() || host.size() > kMaxHostBytes || !std::ranges::all_of(host, allowed)) {
    return refuse("the host must be a DNS name or an IP address");
  }
  address.host = host;
  return address;
}

std::string to_string(const Address& address) {
  if (address.host.contains(':')) return fmt::format("[{}]:{}", address.host, address.port);
  return fmt::format("{}:{}", address.host, address.port);
}

}  // namespace wilco::model
