#include "services/control/app/upload_limiter.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/telemetry/metrics.h"

namespace wilco::control {
namespace {

constexpr std::size_t kMostUploadBytes = 192 << 20;

// Measuring takes two system calls for each connection, so it waits until memory has grown.
constexpr Duration kLookEvery = std::chrono::milliseconds(10);
constexpr Duration kMeasureAtLeastEvery = std::chrono::seconds(1);
constexpr std::size_t kGrowthWorthMeasuring = 8 << 20;

// What TLS, HTTP/2 and pings add, generously.
constexpr std::size_t kOverheadOfCall = 1024;
constexpr std::size_t kOverheadEachSecond = 64;
std::size_t with_overhead(std::size_t message_bytes) { return message_bytes + message_bytes / 32 + 128; }

}  // namespace

void UploadLimiter::watch(const CallPtr& call) {
  const auto [at, is_new] = senders_.try_emplace(call->context.peer());
  Sender& sender = at->second;
  if (is_new) sender.peer = peer_name(at->first);
  sender.calls.insert(call);
  sender.explained += kOverheadOfCall;
  call->observe({.received = [&sender](std::size_t bytes) { sender.explained += with_overhead(bytes); },
                 .identified =
                     [this, &sender](const std::string& key) {
                       if (std::exchange(sender.key, key) != key) table_.identify(sender.peer, key);
                     }});
  call->on_end([this, call, &sender, &name = at->first] {
    sender.calls.erase(call);
    if (sender.calls.empty()) senders_.erase(senders_.find(name));
  });
}

void UploadLimiter::check(Time now) {
  if (senders_.empty() || now < next_look_) return;
  next_look_ = now + kLookEvery;
  const std::size_t resident = telemetry::resident_bytes();
  least_resident_ = std::min(least_resident_, resident);
  if (resident < least_resident_ + kGrowthWorthMeasuring && now < measured_at_ + kMeasureAtLeastEvery) return;
  least_resident_ = resident;
  const std::size_t total = measure(now - std::exchange(measured_at_, now));
  if (total > kMostUploadBytes) shed(total);
}

std::size_t UploadLimiter::measure(Duration elapsed) {
  const auto pings = static_cast<std::size_t>(kOverheadEachSecond * elapsed / std::chrono::seconds(1));
  std::size_t total = 0;
  for (auto& [name, sender] : senders_) {
    const auto before = std::exchange(sender.received, table_.bytes_received(sender.peer));
    if (before && sender.received > before) sender.held += *sender.received - *before;
    sender.held -= std::min(sender.held, std::exchange(sender.explained, 0) + pings);
    total += sender.held;
  }
  return total;
}

void UploadLimiter::shed(std::size_t total) {
  std::map<std::string_view, std::size_t> held_by_key;
  std::vector<Sender*> order;
  for (auto& [name, sender] : senders_) {
    held_by_key[sender.key] += sender.held;
    if (sender.held > 0) order.push_back(&sender);
  }
  std::ranges::sort(order, std::greater{},
                    [&](const Sender* sender) { return std::pair(held_by_key[sender->key], sender->held); });
  for (Sender* sender : order) {
    if (total <= kMostUploadBytes) return;
    total -= sender->held;
    fail_uploads(*sender);
  }
}

// It is not known which of a connection's calls hold the bytes. A relay's stream is spared, since a replica's
// connection carries those among everybody's calls.
void UploadLimiter::fail_uploads(Sender& sender) {
  const bool is_to_blame = std::exchange(sender.held, 0) > kMostUploadBytes / 2;
  const Error error{
      is_to_blame ? ErrorCode::kResourceExhausted : ErrorCode::kUnavailable,
      fmt::format("over {} MiB of requests are arriving at once; send fewer at a time, each of at "
                  "most 32 MiB",
                  kMostUploadBytes >> 20)};
  bool any = false;
  for (const CallPtr& call : sender.calls) {
    if (call->is_over() || call->method().name() == "Attach") continue;
    if (!call->is_reading() && !call->method().server_streaming()) continue;
    call->abort(error);
    any = true;
  }
  if (!any) table_.disconnect(sender.peer);
}

}  // namespace wilco::control
