#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <utility>

#include "libs/loop/resolver.h"

namespace wilco::bench {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

Descriptor open_socket(int family, int type);
void set_option(const Descriptor& socket, int level, int name, int value);

// A blocking socket, SOCK_STREAM or SOCK_DGRAM. Empty if the peer refuses or has no route.
std::optional<Descriptor> connect_to(const loop::SocketAddress& peer, int type,
                                     const std::optional<loop::SocketAddress>& from = {});

// Free for both TCP and UDP, and below the range that the kernel gives to clients.
std::uint16_t free_port();

// The body, if the answer is 200.
std::optional<std::string> http_get(const loop::SocketAddress& server, const std::string& path);

}  // namespace wilco::bench
