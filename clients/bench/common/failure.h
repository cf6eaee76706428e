#pragma once

#include <stdexcept>

#include "libs/model/result.h"

namespace wilco::bench {

// A benchmark cannot go on after an error, so it throws, and main prints the message.
template <typename T>
T or_throw(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

}  // namespace wilco::bench
