#include "libs/rpc/dialer.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "libs/model/basics.h"

namespace wilco::rpc {

struct IpEndpoint {
  sockaddr_storage address{};
  socklen_t size = 0;
  std::string host;
};

namespace {

using namespace std::chrono_literals;

constexpr Duration kLookUpEvery = 1s;
constexpr Duration kWaitForFirstAnswer = 2s;
constexpr Duration kWaitForFreshAnswer = 200ms;
constexpr Duration kNextAddressAfter = 250ms;
constexpr Duration kConnectWithin = 2500ms;  // Time for a lost SYN to be sent again.
constexpr int kStopCheckMs = 50;

Time dialer_now() { return std::chrono::steady_clock::now(); }
Error cannot_connect(int code) { return {ErrorCode::kUnavailable, std::system_category().message(code)}; }

Result<std::vector<IpEndpoint>> look_up_endpoints(const model::Address& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int code =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &first))
    return Error{ErrorCode::kUnavailable, std::string("cannot resolve the name: ") + gai_strerror(code)};
  std::vector<IpEndpoint> found;
  for (const addrinfo* item = first; item != nullptr; item = item->ai_next) {
    std::array<char, NI_MAXHOST> host{};
    getnameinfo(item->ai_addr, item->ai_addrlen, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    found.push_back({.size = item->ai_addrlen, .host = host.data()});
    std::memcpy(&found.back().address, item->ai_addr, item->ai_addrlen);
  }
  freeaddrinfo(first);
  return found;
}

// TCP connections that are under way. One that has failed keeps its place, with no descriptor.
class ConnectionRace {
 public:
  ConnectionRace() = default;
  ConnectionRace(const ConnectionRace&) = delete;
  ConnectionRace& operator=(const ConnectionRace&) = delete;
  ~ConnectionRace() {
    for (pollfd& attempt : attempts_) end(attempt);
  }

  void start(const IpEndpoint& endpoint) {
    const int fd = socket(endpoint.address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    attempts_.push_back({.fd = fd, .events = POLLOUT});
    if (fd >= 0 && (connect(fd, reinterpret_cast<const sockaddr*>(&endpoint.address), endpoint.size) == 0 ||
                    errno == EINPROGRESS)) {
      return;
    }
    last_error_ = errno;
    end(attempts_.back());
  }

  // Waits a moment, and returns the place of one that has connected.
  std::optional<std::size_t> winner() {
    if (!is_running() || poll(attempts_.data(), attempts_.size(), kStopCheckMs) <= 0) return std::nullopt;
    for (pollfd& attempt : attempts_) {
      if (attempt.fd < 0 || attempt.revents == 0) continue;
      socklen_t size = sizeof last_error_;
      getsockopt(attempt.fd, SOL_SOCKET, SO_ERROR, &last_error_, &size);
      if (last_error_ == 0) return &attempt - attempts_.data();
      end(attempt);
    }
    return std::nullopt;
  }

  std::size_t started() const { return attempts_.size(); }
  bool is_running() const {
    return std::ranges::any_of(attempts_, [](const pollfd& attempt) { return attempt.fd >= 0; });
  }
  int last_error() const { return last_error_; }

 private:
  static void end(pollfd& attempt) {
    if (attempt.fd >= 0) close(attempt.fd);
    attempt.fd = -1;
  }

  std::vector<pollfd> attempts_;
  int last_error_ = 0;
};

Result<std::string> first_to_connect(const std::vector<IpEndpoint>& endpoints, const std::stop_token& stop) {
  ConnectionRace race;
  for (Time started_at{}; !stop.stop_requested();) {
    const Duration waited = dialer_now() - started_at;
    if (race.started() < endpoints.size()) {
      if (!race.is_running() || waited >= kNextAddressAfter) {
        race.start(endpoints[race.started()]);
        started_at = dialer_now();
      }
    } else if (!race.is_running() || waited >= kConnectWithin) {
      return cannot_connect(race.is_running() ? ETIMEDOUT : race.last_error());
    }
    if (const auto winner = race.winner()) return endpoints[*winner].host;
  }
  return cannot_connect(ECANCELED);
}

}  // namespace

struct Dialer::NameLookup : std::enable_shared_from_this<NameLookup> {
  // The latest addresses that the name has had.
  Result<std::vector<IpEndpoint>> endpoints_of(const model::Address& address, const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    const bool is_due = !is_running && dialer_now() >= ended_at + kLookUpEvery;
    if (is_due) start(address);
    const Duration wait = endpoints.empty() ? kWaitForFirstAnswer : is_due ? kWaitForFreshAnswer : 0s;
    ended.wait_for(lock, stop, wait, [&] { return !is_running; });
    if (!endpoints.empty()) return endpoints;
    return is_running ? Error{ErrorCode::kUnavailable, "no name server has answered yet"} : failure;
  }

  // getaddrinfo() cannot be cancelled, so nobody waits for its thread.
  void start(const model::Address& address) {
    try {
      std::thread([self = shared_from_this(), address] {
        self->finish(look_up_endpoints(address));
      }).detach();
      is_running = true;
    } catch (const std::system_error& error) {
      failure = cannot_connect(error.code().value());
    }
  }

  void finish(Result<std::vector<IpEndpoint>> found) {
    const std::lock_guard lock(mutex);
    if (found.ok()) {
      endpoints = *std::move(found);
    } else {
      failure = found.error();
    }
    is_running = false;
    ended_at = dialer_now();
    ended.notify_all();
  }

  std::mutex mutex;
  std::condition_variable_any ended;
  bool is_running = false;
  Time ended_at = Time::min();
  std::vector<IpEndpoint> endpoints;
  Error failure{ErrorCode::kUnavailable, ""};
};

Dialer::Dialer(model::Address address)
    : address_(std::move(address)), lookup_(std::make_shared<NameLookup>()) {}

Result<model::Address> Dialer::dial(const std::stop_token& stop) {
  auto endpoints = lookup_->endpoints_of(address_, stop);
  WILCO_TRY(endpoints);
  std::ranges::rotate(*endpoints,
                      endpoints->begin() + static_cast<std::ptrdiff_t>(calls_++ % endpoints->size()));
  auto host = first_to_connect(*endpoints, stop);
  WILCO_TRY(host);
  return model::Address{*std::move(host), address_.port};
}

}  // namespace wilco::rpc
