#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "libs/model/result.h"

namespace wilco::stations {

// Starts libcurl on first use, and fails for anything but a well-formed http or https URL.
Status check_url(const std::string& url);

// The rest take a URL that has passed check_url().

std::string path_of(const std::string& url);
// `reference` as a link on the page at `base`. Absent unless it passes check_url().
std::optional<std::string> resolve_url(const std::string& base, const std::string& reference);
// With a query that gets it past caches. Absent if it has a query already, which a signature may cover.
std::optional<std::string> with_nonce(const std::string& url, std::uint64_t nonce);

// Whether an IP literal is of this machine or its local network.
bool is_local_address(const char* ip);

}  // namespace wilco::stations
