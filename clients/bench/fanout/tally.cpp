#include "clients/bench/fanout/tally.h"

#include <cstring>

namespace wilco::bench {
namespace {

constexpr std::chrono::microseconds kSpreadStep{10};
constexpr std::size_t kIpAndUdpHeaders = 28;

struct Label {
  Time sent_at;
  Player talker;
  std::uint32_t serial;
  std::uint32_t net;
};

// The label, then bytes that follow from it.
Tally::Payload payload_of(const Label& label) {
  constexpr std::size_t kLabelBytes = offsetof(Label, net) + sizeof label.net;
  Tally::Payload payload;
  std::memcpy(payload.data(), &label, kLabelBytes);
  auto word = static_cast<std::uint64_t>(label.sent_at.time_since_epoch().count()) + label.talker +
              label.serial + label.net;
  for (std::size_t at = kLabelBytes; at < payload.size(); at += sizeof word) {
    word = word * 6364136223846793005ULL + 1442695040888963407ULL;
    std::memcpy(&payload[at], &word, sizeof word);
  }
  return payload;
}

}  // namespace

void Spread::add(Duration time) {
  ++counts_[static_cast<std::size_t>(
      std::clamp<std::int64_t>(time / kSpreadStep, 0, std::ssize(counts_) - 1))];
  ++total_;
}

double Spread::percentile_ms(double share) const {
  std::size_t step = 0;
  for (double below = 0; below < share * static_cast<double>(total_);) below += counts_[step++];
  return std::chrono::duration<double, std::milli>(kSpreadStep * step).count();
}

Tally::Tally(const Workload& workload, std::uint32_t players, Time from, Time until)
    : workload_(workload),
      from_(from),
      until_(until),
      serials_(workload.room_of(players - 1) + 1),
      seen_(players) {
  for (std::size_t net = 0; net < workload.nets.size(); ++net) {
    double audience = 0;
    for (Player listener = 0; listener < players; ++listener)
      audience += workload.hears(listener, 0, net) ? 1 : 0;
    // Where more talk than the net allows, only that share is to be carried.
    const NetPlan& plan = workload.nets[net];
    deliveries_.push_back(audience * std::min(plan.net.max_talkers, plan.talkers_in_group) /
                          plan.talkers_in_group);
  }
}

Tally::Payload Tally::make_frame(Player talker, std::size_t net, Time now) {
  if (is_measured(now)) expected += deliveries_[net];
  return payload_of({now, talker, serials_[workload_.room_of(talker)]++, static_cast<std::uint32_t>(net)});
}

void Tally::on_datagram(std::size_t bytes, Time arrived_at) {
  if (!is_measured(arrived_at)) return;
  ++datagrams;
  wire_bytes += bytes + kIpAndUdpHeaders;
}

void Tally::on_frame(Player listener, Bytes payload, Time arrived_at) {
  Label label{};
  if (payload.size() == sizeof(Payload))
    std::memcpy(static_cast<void*>(&label), payload.data(), sizeof label);
  const bool is_intact = std::ranges::equal(payload, payload_of(label)) && label.net < workload_.nets.size();
  if (is_intact && !is_measured(label.sent_at)) return;
  if (!is_intact || !workload_.hears(listener, label.talker, label.net) ||
      !seen_[listener].is_fresh(label.serial)) {
    ++wrong;
    return;
  }
  seen_[listener].mark(label.serial);
  ++delivered;
  delays.add(arrived_at - label.sent_at);
}

}  // namespace wilco::bench
