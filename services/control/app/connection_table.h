#pragma once

#include <sys/socket.h>
#include <sys/types.h>

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace wilco::control {

// The two forms of a caller's address as one text, which names a connection.
std::string peer_name(const sockaddr_storage& address);
std::string peer_name(std::string_view grpc_uri);

// The sockets that have been given to gRPC, which offers no way to close one or to ask what it has received.
// It closes them without a word and their numbers are then reused, so each use checks that it has the same
// socket. For any thread.
class ConnectionTable {
 public:
  void add(int socket, std::string peer);
  // A call with that key has been accepted on it.
  void identify(const std::string& peer, const std::string& key);

  std::optional<std::uint64_t> bytes_received(const std::string& peer) const;
  void disconnect(const std::string& peer) const;
  // Disconnects up to `count`: the oldest that have shown no key, or else the newest of the key that has
  // most.
  void evict(std::size_t count);

 private:
  struct Entry {
    int socket = -1;
    ino_t inode = 0;
    std::uint64_t serial = 0;
    std::string key;

    bool is_open() const;
    void disconnect() const;
  };

  void forget_closed();

  mutable std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;  // By peer.
  std::uint64_t next_serial_ = 0;
  std::size_t forget_at_ = 0;
};

}  // namespace wilco::control
