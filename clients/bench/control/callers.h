#pragma once

#include <functional>

#include "libs/config/credentials.h"
#include "wilco/v1/game.pb.h"

namespace wilco::bench {

// Makes `count` admissions, one call each, with `callers` in flight over four connections. Throws unless
// every one comes back applied, with a token.
void admit_concurrently(const config::Credentials& credentials, std::size_t count, std::size_t callers,
                        const std::function<v1::AdmitSessionRequest(std::size_t index)>& request_for);

}  // namespace wilco::bench
