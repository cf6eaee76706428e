#include <unistd.h>

#include <mutex>

#include "tests/unit/realtime/watch.h"
#include "tests/unit/sdk/room.h"

namespace wilco::testing {
namespace {

using RealTime = SdkRoom;

TEST_F(RealTime, PushAndPullNeitherAllocateNorLockNorEnterTheKernel) {
  const bool sees_system_calls = can_watch_system_calls();
  Offences proof;
  std::mutex mutex;
  watch(proof, [&] {
    const std::scoped_lock lock(mutex);
    getppid();
    return silence(10);
  });
  ASSERT_GT(proof.heap_calls, 0);
  ASSERT_GT(proof.locks, 0);
  ASSERT_EQ(proof.system_calls > 0, sees_system_calls);

  Player carol({.input = {44'100, 2}, .output = {44'100, 2}});
  must(carol->join(relay.admit("carol")));
  carol->set_key(sdk::Key::kPrimary, true);
  const Pcm in = slice(reading(), 1000, 1100);
  const std::vector<std::int16_t> in16(882, 1000);
  Pcm out(882);
  std::vector<std::int16_t> out16(882);
  Offences offences;
  float loudest = 0;
  int step = 0;
  table.until([&] {
    // Talkers come and go, sounds end with no other owner, settings change, and pulls stop for a while.
    if (++step % 40 == 1) {
      must(alice->say({"", sound_of(slice(reading(), 500, 800))}));
      must(carol->play_on_net({"atc", sound_of(in)}, {"Tower"}));
      must(carol->play(sound_of(in), {.gain = 4, .position = sdk::Vec3{1, 0, 0}}));
      must(carol->set("mono", step % 80 == 1 ? "on" : "off"));
    }
    if (step > 100 && step < 190) return false;
    watch(offences, [&] {
      if (step % 2 == 0) {
        carol->push(PcmView(in).first(882));
        carol->pull(out);
        carol->push_echo_reference(out);
      } else {
        carol->push(in16);
        carol->pull(out16);
        carol->push_echo_reference(out16);
      }
    });
    loudest = std::max(loudest, peak(out));
    return step > 300 && carol->stats().frames_received > 50;
  });
  EXPECT_GT(loudest, 0.1);
  EXPECT_EQ(offences.heap_calls, 0);
  EXPECT_EQ(offences.locks, 0);
  EXPECT_EQ(offences.system_calls, 0);
  if (!sees_system_calls)
    GTEST_SKIP() << "heap and locks were checked, but this kernel cannot show system calls";
}

}  // namespace
}  // namespace wilco::testing
