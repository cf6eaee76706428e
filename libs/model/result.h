#pragma once

#include <string>
#include <utility>
#include <variant>

#include "wilco/basic_result.h"

namespace wilco {

// Each has the meaning of the gRPC status code of the same name.
enum class ErrorCode {
  kInvalidArgument,
  kNotFound,
  kAlreadyExists,
  kFailedPrecondition,
  kResourceExhausted,
  kPermissionDenied,
  kUnauthenticated,
  kUnavailable,
  kInternal,
};

struct Error {
  ErrorCode code;
  std::string message;  // For people. Users' text in it has been through model::quoted.
};

inline Error invalid_argument(std::string message) {
  return {ErrorCode::kInvalidArgument, std::move(message)};
}

template <typename T>
using Result = BasicResult<T, Error>;

// `return {};` is success.
using Status = Result<std::monostate>;

}  // namespace wilco

// Returns the error of a failed Result from the calling function.
#define WILCO_TRY(expression)                                        \
  do {                                                               \
    if (const auto& wilco_tried = (expression); !wilco_tried.ok()) { \
      return wilco_tried.error();                                    \
    }                                                                \
  } while (false)
