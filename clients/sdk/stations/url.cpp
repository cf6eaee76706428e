#include "clients/sdk/stations/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <memory>

#include "libs/model/text.h"

namespace wilco::stations {
namespace {

using Url = std::unique_ptr<CURLU, void (*)(CURLU*)>;

bool go_to(const Url& url, const std::string& text, unsigned flags = 0) {
  return url && !text.contains('\0') &&
         curl_url_set(url.get(), CURLUPART_URL, text.c_str(), flags) == CURLUE_OK;
}

Url parse_url(const std::string& text) {
  Url url(curl_url(), curl_url_cleanup);
  if (!go_to(url, text)) url.reset();
  return url;
}

std::string url_part(const Url& url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, 0);
  const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
  return text != nullptr ? text : "";
}

// RFC 1122, 1918 and 3927.
bool is_local_ipv4(const std::uint8_t* bytes) {
  return bytes[0] == 0 || bytes[0] == 10 || bytes[0] == 127 || (bytes[0] == 169 && bytes[1] == 254) ||
         (bytes[0] == 172 && bytes[1] / 16 == 1) || (bytes[0] == 192 && bytes[1] == 168);
}

}  // namespace

Status check_url(const std::string& url) {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (kStarted != CURLE_OK) return Error{ErrorCode::kInternal, curl_easy_strerror(kStarted)};
  const std::string scheme = url_part(parse_url(url), CURLUPART_SCHEME);
  if (scheme == "http" || scheme == "https") return {};
  return invalid_argument(fmt::format("a station needs an http or https URL, not {}", model::quoted(url)));
}

std::string path_of(const std::string& url) { return url_part(parse_url(url), CURLUPART_PATH); }

std::optional<std::string> resolve_url(const std::string& base, const std::string& reference) {
  // A whole URL stays as it is spelt, for the sake of its signature.
  if (check_url(reference).ok()) return reference;
  const Url url = parse_url(base);
  if (!go_to(url, reference, CURLU_ALLOW_SPACE | CURLU_URLENCODE)) return std::nullopt;
  const std::string resolved = url_part(url, CURLUPART_URL);
  return check_url(resolved).ok() ? std::optional(resolved) : std::nullopt;
}

std::optional<std::string> with_nonce(const std::string& url, std::uint64_t nonce) {
  const Url parsed = parse_url(url);
  if (!url_part(parsed, CURLUPART_QUERY).empty()) return std::nullopt;
  curl_url_set(parsed.get(), CURLUPART_QUERY, fmt::format("_={:x}", nonce).c_str(), 0);
  return url_part(parsed, CURLUPART_URL);
}

bool is_local_address(const char* ip) {
  std::array<std::uint8_t, 4> v4{};
  if (inet_pton(AF_INET, ip, v4.data()) == 1) return is_local_ipv4(v4.data());
  in6_addr v6{};
  if (inet_pton(AF_INET6, ip, &v6) != 1) return true;
  if (IN6_IS_ADDR_V4MAPPED(&v6)) return is_local_ipv4(&v6.s6_addr[12]);
  const bool unique_local = (v6.s6_addr[0] & 0xFE) == 0xFC;
  return unique_local || IN6_IS_ADDR_LOOPBACK(&v6) || IN6_IS_ADDR_UNSPECIFIED(&v6) ||
         IN6_IS_ADDR_LINKLOCAL(&v6);
}

}  // namespace wilco::stations
