#pragma once

#include <thread>

#include "libs/wire/token.h"

namespace wilco::bench {

// Until the thread is stopped, sends the token's relay what an eavesdropper could: noise, and a hello and a
// sealed packet of that player's, both as they were and altered.
std::jthread start_flood(const wire::Token& token, const ByteVector& uplink,
                         std::uint32_t packets_per_second);

}  // namespace wilco::bench
