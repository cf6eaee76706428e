#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

namespace wilco::relay {

// Written by one worker and read by a scrape, so it needs no locked instruction.
class Counter {
 public:
  void add(std::int64_t amount = 1) { set(get() + amount); }
  void set(std::int64_t value) { value_.store(value, std::memory_order_relaxed); }
  std::int64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::int64_t> value_{0};
};

template <const auto& Bounds>
struct Histogram {
  static constexpr const auto& kBounds = Bounds;

  void observe(std::int64_t value) {
    buckets[static_cast<std::size_t>(std::ranges::lower_bound(Bounds, value) - Bounds.begin())].add();
    sum.add(value);
  }

  std::array<Counter, Bounds.size() + 1> buckets;  // Not cumulative.
  Counter sum;
};

inline constexpr std::array<std::int64_t, 13> kFanOutBounds{0,  1,   2,   4,    8,    16,   32,
                                                            64, 128, 256, 1024, 4096, 16384};
inline constexpr std::array<std::int64_t, 11> kDelayBoundsMicros{100,   250,   500,   1000,  2500,  5000,
                                                                 10000, 15000, 20000, 30000, 100000};

enum class Drop : std::uint8_t {
  kMalformed,
  kOversize,
  kUnknownConnection,
  kUnknownSecret,
  kForged,
  kReplayed,
  kRateLimited,
  kLate,
  kStaleRoom,
  kBusy,
  kMuted,
  kNotMember,
  kNotAllowed,
  kVoiceOff,
  kSendFailed,
  kTcpBacklog,
  kRoomOverloaded,
};
inline constexpr std::array<std::string_view, 17> kDropNames{
    "malformed",    "oversize",  "unknown_connection", "unknown_secret", "forged",         "replayed",
    "rate_limited", "late",      "stale_room",         "busy",           "muted",          "not_member",
    "not_allowed",  "voice_off", "send_failed",        "tcp_backlog",    "room_overloaded"};

enum class HelloResult : std::uint8_t { kRefused, kTryAgain, kRedirected, kCookie, kWelcomed };
inline constexpr std::array<std::string_view, 5> kHelloResultNames{"refused", "try_again", "redirected",
                                                                   "cookie", "welcomed"};

// One worker's. The alignment keeps two workers off one cache line.
struct alignas(64) Counters {
  void drop(Drop reason) { drops[static_cast<std::size_t>(reason)].add(); }
  std::int64_t dropped(Drop reason) const { return drops[static_cast<std::size_t>(reason)].get(); }

  Counter frames_in;
  Counter frames_out;
  Counter datagrams_in;
  Counter datagrams_out;
  Counter xdp_datagrams_out;
  Counter bytes_in;
  Counter bytes_out;
  Counter path_changes;
  Counter genuine_hellos;  // Whatever the answer.
  Counter genuine_uplinks;
  std::array<Counter, kDropNames.size()> drops;
  std::array<Counter, kHelloResultNames.size()> hellos;
  Histogram<kFanOutBounds> fan_out;
  Histogram<kDelayBoundsMicros> delay_micros;

  // Gauges.
  Counter rooms;
  Counter sessions;
  Counter connections;
  Counter talkers;
  Counter tcp_connections;
};

}  // namespace wilco::relay
