#pragma once

#include <array>
#include <cmath>

#include "clients/bench/fanout/side.h"
#include "libs/crypto/replay_window.h"

namespace wilco::bench {

// Times in steps of 10 µs, up to a second.
class Spread {
 public:
  void add(Duration time);
  double percentile_ms(double share) const;

 private:
  std::vector<std::uint32_t> counts_ = std::vector<std::uint32_t>(100'000);
  std::uint64_t total_ = 0;
};

// Makes the frames, and checks and counts those sent between `from` and `until` as they come back.
class Tally final : public Ears {
 public:
  using Payload = std::array<std::uint8_t, 60>;

  Tally(const Workload& workload, std::uint32_t players, Time from, Time until);

  void note_transmission(std::size_t net) { extra_streams -= std::llround(deliveries_[net]); }
  void stop_at(Time until) { until_ = until; }
  void on_stream_start() override { ++extra_streams; }
  Payload make_frame(Player talker, std::size_t net, Time now);
  void on_datagram(std::size_t bytes, Time arrived_at) override;
  void on_frame(Player listener, Bytes payload, Time arrived_at) override;

  double expected = 0;
  std::int64_t extra_streams = 0;  // Each is a click and a squelch too many.
  std::uint64_t delivered = 0;
  std::uint64_t wrong = 0;  // Damaged, doubled, or to someone outside the audience.
  std::uint64_t datagrams = 0;
  std::uint64_t wire_bytes = 0;
  Spread delays;

 private:
  bool is_measured(Time time) const { return time >= from_ && time < until_; }

  const Workload& workload_;
  Time from_;
  Time until_;
  std::vector<double> deliveries_;          // Of one frame, by net.
  std::vector<std::uint32_t> serials_;      // By room.
  std::vector<crypto::ReplayWindow> seen_;  // By listener.
};

}  // namespace wilco::bench
