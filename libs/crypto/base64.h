#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "libs/model/basics.h"

namespace wilco::crypto {

// The URL-safe alphabet of RFC 4648, without padding.
std::string to_base64url(Bytes bytes);

// Accepts only what to_base64url() writes.
std::optional<ByteVector> from_base64url(std::string_view text);

}  // namespace wilco::crypto
