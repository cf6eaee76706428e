#pragma once

// What each C function does at the boundary: it checks its pointers, and turns failures into codes.

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "libs/model/paths.h"
#include "wilco/result.h"
#include "wilco/wilco.h"

namespace wilco::c {

// Thrown inside the boundary, and caught at it.
struct CallFailure {
  wilco_result code;
  std::string message;
};

// Keeps the message for wilco_last_error(), and returns the code.
wilco_result fail(wilco_result code, std::string_view message) noexcept;
// For use in a catch block.
wilco_result fail_with_current_exception() noexcept;
[[noreturn]] void throw_null(const char* name);

wilco_result guarded(auto body) noexcept {
  try {
    body();
    return WILCO_OK;
  } catch (...) {
    return fail_with_current_exception();
  }
}

// For a function that returns a copy, or null.
auto guarded_copy(auto body) noexcept {
  decltype(body()) copy = nullptr;
  guarded([&] { copy = body(); });
  return copy;
}

template <typename T>
T& need(T* pointer, const char* name) {
  if (pointer == nullptr) throw_null(name);
  return *pointer;
}

// For a function that makes a handle. `body` returns what the handle holds.
template <typename Handle>
wilco_result make_handle(Handle** handle, auto body) noexcept {
  return guarded([&] {
    need(handle, "the place for the new handle") = nullptr;
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): guarded() is the handler.
    *handle = new Handle{body()};
  });
}

inline std::string_view need_text(const char* text, const char* name) { return &need(text, name); }
inline std::filesystem::path need_path(const char* path) {
  return model::path_from_utf8(need_text(path, "the path"));
}
inline std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

template <typename T>
std::span<T> need_span(T* first, std::size_t count, const char* name) {
  if (count > 0) need(first, name);
  if (count > PTRDIFF_MAX / sizeof(T)) {
    throw CallFailure{WILCO_ERROR_INVALID_ARGUMENT, std::string(name) + " has a negative length"};
  }
  return {first, count};
}

// A channel count that is out of range is left for the SDK to name.
template <typename Sample>
std::span<Sample> need_frames(Sample* pcm, std::size_t samples, int channels) {
  const auto all = need_span(pcm, samples, "the buffer");
  if (channels <= 0 || samples % channels == 0) return all;
  throw CallFailure{
      WILCO_ERROR_INVALID_ARGUMENT,
      std::to_string(samples) + " samples are not whole frames of " + std::to_string(channels) + " channels"};
}

wilco_result to_c(sdk::ErrorCode code);

template <typename T>
T value_of(sdk::Result<T> result) {
  if (!result.ok()) throw CallFailure{to_c(result.error().code), result.error().message};
  return *std::move(result);
}

// Gives the caller an id, if they asked for it.
template <typename Id>
void give_id(sdk::Result<Id> result, std::uint64_t* id) {
  const Id value = value_of(std::move(result));
  if (id != nullptr) *id = static_cast<std::uint64_t>(value);
}

}  // namespace wilco::c
