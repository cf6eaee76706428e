#include <fmt/core.h>
#include <gtest/gtest.h>

#include <deque>
#include <future>

#include "clients/sdk/transport/socket_link.h"
#include "services/relay/worker/relay_worker.h"
#include "tests/support/local_relay.h"
#include "tests/support/seeded_random.h"
#include "tests/unit/relay/thread_watch.h"

namespace wilco::testing {
namespace {

// A real worker whose players key, talk, pause and let go on every net, too many for the slots.
class BusyWorker {
 public:
  explicit BusyWorker(loop::Loop& loop) {
    for (int i = 0; i < 24; ++i) {
      model::Session session{.player = fmt::format("a-player-with-a-long-id-{}", i),
                             .team = std::to_string(i % 2),
                             .formation = std::to_string(i / 4),
                             .has_position = true,
                             .coordinates = {{300.0 * i, 0, 0}},
                             .priority = i % 3,
                             .muted_for = i == 0 ? model::kUntilLifted : Duration{}};
      players_.emplace_back(loop, *wire::parse_token(relay.admit(session)), deaf_, [] {});
    }
  }

  bool all_connected() {
    return std::ranges::all_of(players_,
                               [](transport::SocketLink& player) { return player.link().connected(); });
  }

  void talk_for_a_tick() {
    for (transport::SocketLink& player : players_) {
      const Time now = loop::now();
      if (random_.chance(0.2)) {
        player.link().begin_transmission(model::net_key(random_.pick(nets_).id), std::string(100, 't'), now);
      }
      if (random_.chance(0.2)) {
        player.link().send_silence(now);
      } else {
        player.link().send_frame(ByteVector(1 + random_.below(model::kMaxFrameBytes)), now,
                                 random_.chance(0.1));
      }
      player.reschedule();
    }
  }

  // Waits for the worker's thread to take it up.
  void watch_with(ThreadWatch* watch) {
    std::promise<void> done;
    relay.worker().post([watch](relay::Engine&, Time) { watching = watch; }, [&] { done.set_value(); });
    done.get_future().wait();
  }

  std::int64_t hellos() const {
    std::int64_t total = 0;
    for (const relay::Counter& counter : relay.counters().hellos) total += counter.get();
    return total + relay.counters().dropped(relay::Drop::kReplayed);
  }

  LocalRelay relay;

 private:
  const model::NetTable nets_ = model::default_nets();
  SeededRandom random_{1};
  link::Observer deaf_;
  std::deque<transport::SocketLink> players_;
};

// Calls `each_tick` until it returns true.
void run_ticks(loop::Loop& loop, const std::function<bool()>& each_tick) {
  loop::Timer timer(loop, [&] { each_tick() ? loop.stop() : timer.set(loop::now() + model::kTick); });
  timer.set(loop::now());
  loop.run();
}

TEST(PacketPath, AllocatesNothingAndTwoWorkersTakeNoLockInCommon) {
  loop::Loop loop;
  std::array<BusyWorker, 2> workers{BusyWorker(loop), BusyWorker(loop)};
  std::array<ThreadWatch, 2> watches;
  const auto watch_while = [&](const std::function<bool()>& each_tick) {
    watches = {};
    for (std::size_t i = 0; i < workers.size(); ++i) workers[i].watch_with(&watches[i]);
    run_ticks(loop, each_tick);
    for (BusyWorker& worker : workers) worker.watch_with(nullptr);
  };

  watch_while([&] { return workers[0].all_connected() && workers[1].all_connected(); });
  ASSERT_GT(watches[0].allocations, 0) << "joining allocates, and the watch must see it";

  // On a starved machine a client may doubt its relay and say hello, which is not the packet path.
  for (std::int64_t hellos = -1; hellos != workers[0].hellos() + workers[1].hellos();) {
    hellos = workers[0].hellos() + workers[1].hellos();
    watch_while([&, ticks = 0]() mutable {
      for (BusyWorker& worker : workers) worker.talk_for_a_tick();
      return ++ticks == 75;
    });
  }
  for (std::size_t i = 0; i < workers.size(); ++i) {
    EXPECT_GT(workers[i].relay.counters().frames_out.get(), 3000);
    EXPECT_GT(workers[i].relay.counters().dropped(relay::Drop::kBusy), 0);
    EXPECT_EQ(watches[i].allocations, 0);
  }
  for (const void* lock : watches[0].locks) {
    EXPECT_TRUE(lock == nullptr || std::ranges::count(watches[1].locks, lock) == 0);
  }
}

}  // namespace
}  // namespace wilco::testing
