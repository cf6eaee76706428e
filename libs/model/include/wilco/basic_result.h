#pragma once

#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>

namespace wilco {

// A value, or why there is none. Reading the one it does not hold throws std::bad_variant_access.
template <typename T, typename E>
class [[nodiscard]] BasicResult {
 public:
  BasicResult()
    requires std::is_same_v<T, std::monostate>
  = default;
  BasicResult(T value) : state_(std::move(value)) {}
  BasicResult(E error) : state_(std::move(error)) {}

  bool ok() const { return state_.index() == 0; }
  const E& error() const { return std::get<1>(state_); }
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T&& operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

 private:
  std::variant<T, E> state_;
};

struct ResultError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The value, for a caller that cannot go on without it. Else it throws ResultError, with the error's message.
template <typename T, typename E>
T or_throw(BasicResult<T, E> result) {
  if (!result.ok()) throw ResultError(result.error().message);
  return *std::move(result);
}

}  // namespace wilco
