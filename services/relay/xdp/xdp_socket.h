#pragma once

#include <xdp/xsk.h>

#include <memory>
#include <string>
#include <vector>

#include "libs/model/result.h"
#include "services/relay/core/counters.h"
#include "services/relay/xdp/addresses.h"

namespace wilco::relay {

// An AF_XDP socket that only sends, in copy mode. So it needs no XDP program and no help from the driver, and
// takes nothing from what its queue receives.
class XdpSocket {
 public:
  static constexpr std::size_t kChunkBytes = 2048;  // The least that the kernel allows.

  // Takes the first of the interface's queues that no other such socket has, waiting up to `patience` for
  // one.
  static Result<std::unique_ptr<XdpSocket>> open(const std::string& interface, std::uint32_t queues,
                                                 Duration patience, Counters& counters);
  explicit XdpSocket(Counters& counters);

  // Memory to build a frame in, which then goes to send() or give_back(). Null if the device has it all.
  std::uint8_t* take_chunk();
  void give_back(std::uint8_t* chunk) { free_chunks_.push_back(chunk); }
  void send(Bytes frame);
  void flush();
  // Whether the device was too busy for some of the frames.
  bool has_backlog() const { return has_backlog_; }

 private:
  static constexpr std::uint32_t kChunks = 1024;
  struct alignas(65'536) Memory {  // Any size of page.
    std::array<std::uint8_t, kChunks * kChunkBytes> bytes;
  };

  Status share_memory();
  int bind(const std::string& interface, std::uint32_t queue);
  std::uint32_t unsent() { return kChunks - xsk_prod_nb_free(&to_send_, kChunks); }
  void reclaim();

  Counters& counters_;
  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>();
  std::vector<std::uint8_t*> free_chunks_;  // The last freed is the first used, and so still in the cache.
  xsk_ring_prod to_fill_{};                 // The kernel wants one, though nothing is received.
  xsk_ring_prod to_send_{};
  xsk_ring_cons sent_{};
  std::unique_ptr<xsk_umem, int (*)(xsk_umem*)> shared_{nullptr, xsk_umem__delete};
  std::unique_ptr<xsk_socket, void (*)(xsk_socket*)> socket_{nullptr, xsk_socket__delete};
  bool has_backlog_ = false;
};

}  // namespace wilco::relay
