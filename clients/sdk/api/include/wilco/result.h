#pragma once

#include <string>
#include <type_traits>
#include <utility>
#include <variant>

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

// A value, or why there is none. Reading the one it does not hold throws std::bad_variant_access. Apart from
// that, the SDK throws only when the system is out of memory, threads or descriptors.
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

// A call that fails has changed nothing.
using Status = Result<std::monostate>;

}  // namespace wilco::sdk
