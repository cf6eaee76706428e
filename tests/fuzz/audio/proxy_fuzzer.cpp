// The first line is https_proxy and no_proxy, and the rest is what the proxy answers.

#include "clients/sdk/transport/http_proxy.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wilco;
  const std::string_view text = as_text({data, size});
  const std::string line(text.substr(0, text.find('\n')));
  (void)transport::ProxySettings{line, line}.applies_to("relay.example");
  const auto proxy = transport::parse_proxy_url(line);
  transport::ProxyTunnel tunnel(proxy.ok() ? *proxy : transport::HttpProxy{}, {"relay.example", 443});
  (void)tunnel.request();
  (void)tunnel.receive(as_bytes(text.substr(std::min(size, line.size() + 1))));
  return 0;
}
