#pragma once

// Reaching a relay's TCP port through an HTTP proxy. libcrypto reads the URL and speaks HTTP; nothing here
// does I/O.

#include <optional>

#include "libs/model/address.h"
#include "libs/model/basics.h"

namespace wilco::transport {

// The values of https_proxy and no_proxy.
struct ProxySettings {
  std::string url;  // [http://][USER:PASSWORD@]HOST[:PORT]. Empty is no proxy.
  std::string exceptions;

  static ProxySettings from_environment();
  bool applies_to(const std::string& host) const;
};

struct HttpProxy {
  model::Address address;
  std::string user;  // Empty: no authentication.
  std::string password;
};

// The error never quotes the URL, which may hold a password.
Result<HttpProxy> parse_proxy_url(std::string_view url);

// One CONNECT. It is waiting until the proxy's answer has come whole, and then open, or failed for good.
// Until it is open nothing but request() may be sent: the proxy would take it for another request.
class ProxyTunnel {
 public:
  ProxyTunnel(HttpProxy proxy, model::Address target);

  std::string request() const;
  // Takes what the proxy sent, and returns the part of it that is the target's.
  Result<Bytes> receive(Bytes data);
  bool is_open() const { return open_; }

 private:
  struct Exchanged {
    std::string request;
    bool accepted = false;
  };
  Exchanged exchange(std::string_view answer) const;

  HttpProxy proxy_;
  model::Address target_;
  std::string answer_;
  bool open_ = false;
  std::optional<Error> failure_;
};

}  // namespace wilco::transport
