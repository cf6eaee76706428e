#include "clients/sdk/c/boundary.h"

#include <algorithm>
#include <array>

namespace wilco::c {
namespace {

// Not a string: reporting a lack of memory must not allocate.
thread_local std::array<char, 2048> last_error{};

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

}  // namespace

wilco_result fail(wilco_result code, std::string_view message) noexcept {
  std::size_t size = std::min(message.size(), last_error.size() - 1);
  while (size > 0 && size < message.size() && continues_character(message[size])) --size;
  *std::copy_n(message.begin(), size, last_error.begin()) = '\0';
  return code;
}

wilco_result fail_with_current_exception() noexcept {
  try {
    throw;
  } catch (const CallFailure& failure) {
    return fail(failure.code, failure.message);
  } catch (const std::bad_alloc&) {
    return fail(WILCO_ERROR_SYSTEM, "out of memory");
  } catch (const std::exception& error) {
    return fail(WILCO_ERROR_SYSTEM, error.what());
  } catch (...) {
    return fail(WILCO_ERROR_SYSTEM, "an unknown exception");
  }
}

void throw_null(const char* name) {
  throw CallFailure{WILCO_ERROR_INVALID_ARGUMENT, std::string(name) + " is NULL"};
}

wilco_result to_c(sdk::ErrorCode code) {
  switch (code) {
    case sdk::ErrorCode::kInvalidArgument:
      return WILCO_ERROR_INVALID_ARGUMENT;
    case sdk::ErrorCode::kWrongState:
      return WILCO_ERROR_WRONG_STATE;
    case sdk::ErrorCode::kLimitReached:
      return WILCO_ERROR_LIMIT_REACHED;
    case sdk::ErrorCode::kIo:
      return WILCO_ERROR_IO;
  }
  return WILCO_ERROR_SYSTEM;
}

}  // namespace wilco::c

const char* wilco_last_error() { return wilco::c::last_error.data(); }
