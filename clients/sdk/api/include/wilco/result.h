#pragma once

#include <string>
#include <variant>

#include "wilco/basic_result.h"

namespace wilco::sdk {

enum class ErrorCode {
  kInvalidArgument,  // Also a damaged token or file.
  kWrongState,       // Not now: there is no room, or the settings forbid it.
  kLimitReached,
  kIo,
};

struct Error {
  ErrorCode code;
  std::string message;  // For people. It names the cause, and is safe to print.
};

// The SDK reports failure with these, and throws only when the system is out of memory, threads or
// descriptors.
template <typename T>
using Result = BasicResult<T, Error>;
using wilco::or_throw;

// A call that fails has changed nothing.
using Status = Result<std::monostate>;

}  // namespace wilco::sdk
