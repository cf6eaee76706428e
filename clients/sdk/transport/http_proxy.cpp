#include "clients/sdk/transport/http_proxy.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/http.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "libs/model/text.h"

namespace wilco::transport {
namespace {

constexpr std::size_t kLongestProxyAnswer = 8192;
constexpr std::size_t kLongestUserInfo = 2048;
constexpr std::uint16_t kHttpPort = 80;

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return {};
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool escaped = text[i] == '%' && i + 2 < text.size();
    const int high = escaped ? OPENSSL_hexchar2int(text[i + 1]) : -1;
    const int low = escaped ? OPENSSL_hexchar2int(text[i + 2]) : -1;
    if (high < 0 || low < 0) {
      plain += text[i];
    } else {
      plain += static_cast<char>(16 * high + low);
      i += 2;
    }
  }
  return plain;
}

bool is_one_word(std::string_view host) {
  return !host.empty() && host.size() <= model::kMaxHostBytes &&
         std::ranges::none_of(host, [](unsigned char c) { return c <= ' '; });
}

}  // namespace

ProxySettings ProxySettings::from_environment() {
  return {first_variable({"https_proxy", "HTTPS_PROXY"}), first_variable({"no_proxy", "NO_PROXY"})};
}

// libcrypto matches whole names only, so it is asked of each domain that the host is in.
bool ProxySettings::applies_to(const std::string& host) const {
  const auto is_excepted = [&](const char* name) {
    return *name != '\0' && OSSL_HTTP_adapt_proxy(url.c_str(), exceptions.c_str(), name, 1) == nullptr;
  };
  if (url.empty() || !is_one_word(host) || is_excepted("*") || is_excepted(host.c_str())) return false;
  for (std::size_t dot = host.find('.'); dot != std::string::npos; dot = host.find('.', dot + 1)) {
    if (is_excepted(host.c_str() + dot) || is_excepted(host.c_str() + dot + 1)) return false;
  }
  return true;
}

Result<HttpProxy> parse_proxy_url(std::string_view url) {
  const Error malformed = invalid_argument("https_proxy must be [http://][USER:PASSWORD@]HOST[:PORT]");
  constexpr std::string_view kScheme = "http://";
  if (model::equal_ignoring_case(url.substr(0, kScheme.size()), kScheme)) url.remove_prefix(kScheme.size());
  if (url.contains("://")) return malformed;

  // libcrypto stops at the first "@", and would take the rest of such a password for the host.
  HttpProxy proxy;
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    if (at > kLongestUserInfo) return malformed;
    const std::size_t colon = std::min(url.find(':'), at);
    proxy.user = percent_decoded(url.substr(0, colon));
    if (colon < at) proxy.password = percent_decoded(url.substr(colon + 1, at - colon - 1));
    url.remove_prefix(at + 1);
  }
  char* host = nullptr;
  int port = 0;
  OSSL_parse_url(std::string(url).c_str(), nullptr, nullptr, &host, nullptr, &port, nullptr, nullptr,
                 nullptr);
  ERR_clear_error();
  const std::string name = host != nullptr ? host : "";
  OPENSSL_free(host);
  auto address = model::parse_address(fmt::format("{}:{}", name, port != 0 ? port : kHttpPort));
  if (!is_one_word(name) || !address.ok()) return malformed;
  proxy.address = *std::move(address);
  return proxy;
}

ProxyTunnel::ProxyTunnel(HttpProxy proxy, model::Address target)
    : proxy_(std::move(proxy)), target_(std::move(target)) {}

// libcrypto's call writes the request and then waits for the answer. Given buffers in place of a socket, and
// all of the answer beforehand, it never waits: once with no answer for the request, and again for the
// verdict.
ProxyTunnel::Exchanged ProxyTunnel::exchange(std::string_view answer) const {
  BIO* library_end = nullptr;
  BIO* our_end = nullptr;
  if (BIO_new_bio_pair(&library_end, 2 * kLongestProxyAnswer, &our_end, 2 * kLongestProxyAnswer) != 1)
    return {};
  const std::unique_ptr<BIO, int (*)(BIO*)> library_owner(library_end, BIO_free);
  const std::unique_ptr<BIO, int (*)(BIO*)> our_owner(our_end, BIO_free);
  // It reads for ever until it gets a line that is long enough to be a status.
  const std::string bounded = std::string(answer) + "there is no status line\r\n\r\n";
  BIO_write(our_end, bounded.data(), static_cast<int>(bounded.size()));

  const std::string host = target_.host.contains(':') ? "[" + target_.host + "]" : target_.host;
  const bool accepted =
      OSSL_HTTP_proxy_connect(library_end, host.c_str(), std::to_string(target_.port).c_str(),
                              proxy_.user.empty() ? nullptr : proxy_.user.c_str(), proxy_.password.c_str(), 0,
                              nullptr, nullptr) == 1;
  ERR_clear_error();
  std::string request(BIO_ctrl_pending(our_end), '\0');
  BIO_read(our_end, request.data(), static_cast<int>(request.size()));
  return {std::move(request), accepted};
}

std::string ProxyTunnel::request() const { return exchange({}).request; }

Result<Bytes> ProxyTunnel::receive(Bytes data) {
  for (; !open_ && !failure_ && !data.empty(); data = data.subspan(1)) {
    answer_ += static_cast<char>(data.front());
    const bool whole = answer_.ends_with("\n\r\n") || answer_.ends_with("\n\n");
    if (!whole && answer_.size() < kLongestProxyAnswer) continue;
    open_ = whole && exchange(answer_).accepted;
    if (open_) continue;
    const std::string status = answer_.substr(0, std::min<std::size_t>(answer_.find_first_of("\r\n"), 100));
    failure_ = Error{
        ErrorCode::kUnavailable,
        fmt::format("the proxy {} answered CONNECT {} with {}", model::printable(to_string(proxy_.address)),
                    model::printable(to_string(target_)), model::quoted(status))};
  }
  if (failure_) return *failure_;
  return data;
}

}  // namespace wilco::transport
