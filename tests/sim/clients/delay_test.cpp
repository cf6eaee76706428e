#include <iostream>

#include "tests/sim/clients/match.h"

namespace wilco::sim {
namespace {

struct MouthToEar : Match {
  // Runs until its sound card next pulls and pushes. What it has heard then starts at that time.
  Time start_of_next_block(WholeClient& client) {
    client.heard.clear();
    until([&] { return !client.heard.empty(); });
    return stage.world.now();
  }

  // From a sample's capture to its playing, on a link with no delay that the listener has learned.
  double delay_ms(const std::string& team, bool noise_filter) {
    sdk::ClientOptions options = for_tones();
    options.settings.noise_filter = noise_filter;
    WholeClient& talker = enter(team + "-talker", team, options, {.delay = 0ms});
    WholeClient& listener = enter(team + "-listener", team, options, {.delay = 0ms});
    const Pcm words = testing::slice(testing::reading(), 500, 2000);
    press_and_say(talker, words);

    const Time heard_from = start_of_next_block(listener);
    const Time said_from = start_of_next_block(talker);  // The block after this one is being captured.
    press_and_say(talker, words);
    const testing::Match found =
        testing::find_in(testing::slice(listener.heard, 500, 800), testing::slice(words, 500, 600));
    EXPECT_GT(found.correlation, 0.6);
    const Duration delay = heard_from + dsp::to_duration(static_cast<dsp::Samples>(found.at)) - said_from;
    return std::chrono::duration<double, std::milli>(delay).count();
  }
};

// Each pair's sound cards are at another phase to each other.
TEST_F(MouthToEar, IsUnder45MillisecondsOnACleanLinkAnd65WithTheNoiseFilter) {
  for (int pair = 0; pair < 8; ++pair) {
    const bool noise_filter = pair % 2 == 1;
    const double delay = delay_ms("team" + std::to_string(pair), noise_filter);
    std::cout << delay << (noise_filter ? " ms with the noise filter\n" : " ms\n");
    EXPECT_GT(delay, 26) << "a frame and Opus's lookahead take longer than this";
    EXPECT_LT(delay, noise_filter ? 65 : 45);
  }
}

}  // namespace
}  // namespace wilco::sim
