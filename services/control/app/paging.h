#pragma once

#include <algorithm>

#include "libs/crypto/base64.h"
#include "libs/model/result.h"

namespace wilco::control {

struct Page {
  std::size_t size = 0;
  std::string from;  // The first item's key, or where it would be.
};

template <typename Request>
Result<Page> page_of(const Request& request) {
  constexpr int kDefaultSize = 500;
  constexpr int kMostSize = 2000;
  if (request.page_size() < 0) return invalid_argument("page_size must not be negative");
  const auto from = crypto::from_base64url(request.page_token());
  if (!from) return invalid_argument("page_token is not one that this method gave");
  return Page{static_cast<std::size_t>(request.page_size() == 0 ? kDefaultSize
                                                                : std::min(request.page_size(), kMostSize)),
              std::string(as_text(*from))};
}

inline std::string page_token(std::string_view from) { return crypto::to_base64url(as_bytes(from)); }

// Calls `add` for one page of the values of a map by name whose keys start with `prefix`. Where an item can
// be large, `add` returns its bytes, and the page ends early enough for a gRPC client with default settings.
template <typename Request, typename Response, typename Map, typename Add>
Status list_page(const Request& request, Response& response, const Map& map, const std::string& prefix,
                 const Add& add) {
  auto page = page_of(request);
  WILCO_TRY(page);
  auto at = map.lower_bound(std::max(page->from, prefix));
  const auto more = [&] { return at != map.end() && at->first.starts_with(prefix); };
  constexpr std::size_t kEnoughBytes = 2 << 20;
  for (std::size_t bytes = 0; more() && page->size > 0 && bytes < kEnoughBytes; ++at, --page->size) {
    if constexpr (std::is_void_v<decltype(add(at->second))>) {
      add(at->second);
    } else {
      bytes += add(at->second);
    }
  }
  if (more()) response.set_next_page_token(page_token(at->first));
  return {};
}

}  // namespace wilco::control
