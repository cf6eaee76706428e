#pragma once

#include <stdexcept>
#include <string>

namespace wilco::crypto {

// For OpenSSL calls that no input can make fail: only a lack of memory or a broken installation.
inline void check(bool succeeded, const char* what) {
  if (!succeeded) throw std::runtime_error(std::string("OpenSSL failed in ") + what);
}

}  // namespace wilco::crypto
