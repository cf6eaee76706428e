#pragma once

#include <string>
#include <utility>
#include <variant>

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

// A value, or why there is none. Reading the one it does not hold throws.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result()
    requires std::is_same_v<T, std::monostate>
  = default;
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  bool ok() const { return state_.index() == 0; }
  const Error& error() const { return std::get<1>(state_); }
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T&& operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

 private:
  std::variant<T, Error> state_;
};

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
