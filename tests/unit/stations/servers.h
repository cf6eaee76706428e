#pragma once

// Servers for stations to play from, all on loopback.

#include <atomic>
#include <mutex>
#include <thread>

#include "clients/bench/common/process.h"
#include "clients/bench/common/scratch_folder.h"
#include "clients/bench/common/sockets.h"
#include "tests/signals/signals.h"

namespace wilco::testing {

struct Encoding {
  const char* name;
  const char* content_type;
  int format;  // libsndfile's.
  int rate;
};
extern const std::array<Encoding, 3> kEncodings;

// 600 Hz on the left. On the right a clock: 1000 Hz, and 200 Hz more with each second.
std::string encode_programme(const Encoding& encoding, int seconds);

class Icecast {
 public:
  Icecast();
  void stop();
  void start();
  // Always in the same encoding. Sends the programme to /live: the first `head_start` seconds at once, and
  // the rest in real time.
  void broadcast(const Encoding& encoding, int head_start);
  // How many seconds of it have been sent.
  double seconds_sent() const { return seconds_sent_; }
  int listeners() const;
  std::string url(const std::string& path) const;

 private:
  bench::ScratchFolder folder_;
  std::uint16_t port_ = bench::free_port();
  std::optional<bench::Process> process_;
  std::atomic<double> seconds_sent_ = 0;
  std::string programme_;
  std::jthread source_;
};

// Gives every request the same bytes.
class CannedServer {
 public:
  explicit CannedServer(std::string response);
  ~CannedServer();
  std::string url(const std::string& path) const;
  std::vector<std::string> requests() const;

 private:
  std::uint16_t port_ = bench::free_port();
  bench::Descriptor socket_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::jthread thread_;
};

}  // namespace wilco::testing
