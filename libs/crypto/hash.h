#pragma once

#include <array>
#include <initializer_list>

#include "libs/model/basics.h"

namespace wilco::crypto {

using Key = std::array<std::uint8_t, 32>;
using Digest = std::array<std::uint8_t, 32>;

// Both hash the parts as if joined.
Digest sha256(std::initializer_list<Bytes> parts);
Digest hmac_sha256(Bytes key, std::initializer_list<Bytes> parts);

bool equal_in_constant_time(Bytes a, Bytes b);

}  // namespace wilco::crypto
