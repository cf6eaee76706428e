#pragma once

#include <netinet/in.h>

#include <functional>

#include "libs/model/basics.h"

namespace wilco::bench {

struct Arrival {
  MutableBytes datagram;
  Time at;     // By the kernel's stamp.
  in_addr to;  // If the socket has IP_PKTINFO on.
};

// Reads a non-blocking socket dry. It must have SO_TIMESTAMPNS on.
void read_stamped(int socket, const std::function<void(const Arrival&)>& on_arrival);

}  // namespace wilco::bench
