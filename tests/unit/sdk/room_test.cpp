#include "tests/unit/sdk/room.h"

#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <set>

namespace wilco::testing {
namespace {

using ::testing::HasSubstr;

TEST_F(SdkRoom, SaidSpeechIsHeardWithItsSubtitle) {
  const Pcm words = slice(reading(), 500, 1500);
  const sdk::SpeechId id = must(alice->say({"", sound_of(words), "fox two"}));
  table.until_told<sdk::TransmissionStarted>(bob);
  EXPECT_EQ(bob->hud().on_air.at(0).subtitle, "[team] Viper: fox two");
  table.hear_out(bob);

  const auto ended = table.until_told<sdk::SpeechEnded>(alice);
  EXPECT_EQ(ended.speech, id);
  EXPECT_EQ(ended.outcome, sdk::SpeechOutcome::kSaid);
  EXPECT_EQ(bob.told<sdk::TransmissionEnded>().at(0).talker.player, "alice");
  EXPECT_TRUE(bob->hud().on_air.empty());
  EXPECT_GT(find_in(bob.left(), slice(words, 500, 520)).correlation, 0.8);
  EXPECT_EQ(alice->stats().frames_sent, 51U);
  EXPECT_EQ(bob->stats().frames_received, 51U);
  EXPECT_EQ(peak(alice.heard), 0);
}

TEST_F(SdkRoom, PushToTalkEndsWhenTheWindowLosesFocus) {
  alice.to_speak = sine(600, 20'000);
  alice->set_key(sdk::Key::kPrimary, true);
  table.until_told<sdk::Granted>(alice);
  table.run(300);
  const sdk::Hud hud = alice->hud();
  EXPECT_TRUE(hud.transmitting());
  EXPECT_EQ(hud.transmitting_on, "team");
  EXPECT_NEAR(hud.mic_level, 0.21, 0.02);
  alice->release_keys();
  table.hear_out(bob);

  EXPECT_FALSE(alice->hud().transmitting());
  EXPECT_EQ(bob.told<sdk::TransmissionStarted>().at(0).talker.subtitle, "[team] Viper…");
  EXPECT_GE(tone_ms(bob.left(), 600), 250);
}

TEST_F(SdkRoom, EndingAMicTestInMidSentenceSendsNoneOfIt) {
  alice->set_mic_test(true);
  must(alice->set("key_mode", "vox"));
  must(alice->set("vox_trigger", "level"));
  alice.to_speak = sine(600, 10'000);
  table.until_told<sdk::TransmissionStarted>(alice);
  alice->set_mic_test(false);
  table.until_told<sdk::TransmissionEnded>(alice);
  alice.to_speak = join({sine(600, 500), silence(400), sine(1400, 200)});
  table.hear_out(bob);
  EXPECT_EQ(tone_ms(bob.left(), 600, 0.1F), 0);
  EXPECT_GT(tone_ms(bob.left(), 1400), 150);
}

TEST_F(SdkRoom, RefusalsSayWhy) {
  alice->set_key(sdk::Key::kSecondary, true);
  const auto refused = table.until_told<sdk::Refused>(alice);
  EXPECT_EQ(refused.net, "flight");
  EXPECT_EQ(refused.reason, sdk::Refusal::kNotMember);
  EXPECT_EQ(alice->hud().refusal, sdk::Refusal::kNotMember);
  alice->release_keys();

  alice_session.muted_for = model::kUntilLifted;
  relay.admit(alice_session);
  table.until([&] { return alice->hud().muted; });
  must(alice->say({"", sound_of(sine(600, 100))}));
  EXPECT_EQ(table.until_told<sdk::SpeechEnded>(alice).refusal, sdk::Refusal::kMuted);
  EXPECT_EQ(bob->stats().frames_received, 0U);
}

TEST_F(SdkRoom, SayWaitsForASlot) {
  model::Net tower = model::make_net("tower", model::NetKind::kGlobal);
  tower.max_talkers = 1;
  set_net(tower);
  must(bob->select_net("tower"));
  bob->set_key(sdk::Key::kPrimary, true);
  table.until_told<sdk::Granted>(bob);
  must(alice->say({"tower", sound_of(sine(600, 200))}));
  EXPECT_EQ(table.until_told<sdk::Refused>(alice).reason, sdk::Refusal::kBusy);
  bob->release_keys();
  table.hear_out(bob);
  EXPECT_EQ(bob->stats().frames_received, 11U);
}

TEST_F(SdkRoom, CyclingSkipsNetsThePlayerCannotUse) {
  std::vector<std::string> seen;
  for (int i = 0; i < 3; ++i) {
    alice->cycle_net();
    seen.push_back(alice->hud().selected_net);
  }
  EXPECT_THAT(seen, ::testing::ElementsAre("atc", "proximity", "team"));
}

TEST_F(SdkRoom, TheHudSaysWhyVoiceIsOff) {
  EXPECT_EQ(bob->hud().state, sdk::VoiceState::kOn);
  relay.update({.voice_enabled = false});
  table.until([&] { return bob->hud().state == sdk::VoiceState::kOffOnServer; });
  relay.update({.ended = {{bob_session.id, model::CloseReason::kKicked, "spawn camping"}}});
  EXPECT_EQ(table.until_told<sdk::Disconnected>(bob).reason, sdk::DisconnectReason::kKicked);
  EXPECT_THAT(bob->hud().message, HasSubstr("spawn camping"));
  EXPECT_EQ(bob->say({"", sound_of(sine(600, 20))}).error().code, sdk::ErrorCode::kWrongState);
}

TEST_F(SdkRoom, JoiningAnotherRoomKeepsTheSettingsAndADamagedTokenChangesNothing) {
  must(bob->set("player_volume.carol", "0.5"));
  LocalRelay other;
  const std::string token = other.admit("bob");
  EXPECT_THAT(bob->join(token.substr(0, token.size() - 3)).error().message, HasSubstr("damaged"));
  EXPECT_EQ(bob->hud().state, sdk::VoiceState::kOn);
  must(bob->join(" " + token + "\r\n"));
  table.until_told<sdk::Connected>(bob, 2);

  Player carol;
  must(carol->join(other.admit("carol")));
  must(carol->say({"", sound_of(sine(600, 300))}));
  table.hear_out(bob);
  EXPECT_GE(tone_ms(bob.left(), 600, 0.3F * 0.6F * 0.4F), 250);
  EXPECT_EQ(tone_ms(bob.left(), 600, 0.3F * 0.6F * 0.7F), 0);
}

TEST_F(SdkRoom, WithTheVoiceLayerOffTheRelaySendsNothingAndItComesBackLive) {
  must(alice->say({"", sound_of(sine(600, 30'000))}));
  table.until([&] { return bob->stats().frames_received > 0; });
  must(bob->set("layers.voice", "off"));
  table.hear_out(bob);
  const std::uint64_t before = bob->stats().frames_received;
  const std::uint64_t sent = alice->stats().frames_sent;
  table.until([&] { return alice->stats().frames_sent > sent + 20; });
  EXPECT_EQ(bob->stats().frames_received, before);

  bob.heard.clear();
  must(bob->set("layers.voice", "on"));
  table.until([&] { return peak(bob.heard) > 0.1; });
  EXPECT_EQ(bob.told<sdk::Connected>().size(), 1U);
}

TEST_F(SdkRoom, BlockedPlayersAndNetsThatAreOffAreNotSent) {
  must(bob->set_blocked_players({"alice"}));
  must(alice->set_nets_off({"team"}));
  // Each client's subscriptions left before its first request for a slot.
  for (Player* player : {&alice, &bob}) must((*player)->say({"flight", sound_of(sine(600, 20))}));
  for (Player* player : {&alice, &bob}) table.until_told<sdk::SpeechEnded>(*player);
  for (Player* player : {&alice, &bob}) must((*player)->say({"team", sound_of(sine(600, 200))}));
  for (Player* player : {&alice, &bob}) table.until_told<sdk::SpeechEnded>(*player, 2);
  must(bob->say({"atc", sound_of(sine(600, 200))}));
  EXPECT_EQ(table.until_told<sdk::TransmissionEnded>(alice).talker.net, "atc");
  EXPECT_EQ(bob->stats().frames_received, 0U);
}

TEST_F(SdkRoom, AfterPullsStopForFiveSecondsTheAudioIsLive) {
  must(alice->say({"", sound_of(join({sine(600, 4000), sine(1400, 20'000)}))}));
  table.until([&] { return peak(bob.heard) > 0.1; });
  bob.pulling = false;
  table.until([&] { return bob->stats().frames_received > 270; });
  bob.heard.clear();
  bob.pulling = true;
  table.until([&] { return tone_ms(bob.left(), 1400) > 100; });
  EXPECT_EQ(tone_ms(bob.left(), 600, 0.1F), 0);
  EXPECT_EQ(bob.told<sdk::TransmissionStarted>().size(), 1U);
}

TEST_F(SdkRoom, TheGameCanTakeEachTalkerForItself) {
  struct Sink final : sdk::TalkerSink {
    bool on_talker(const sdk::TalkerBlock& block) noexcept override {
      Pcm& pcm = talkers[block.transmission];
      pcm.insert(pcm.end(), block.samples.begin(), block.samples.end());
      if (block.offset) x = block.offset->x;
      finished += block.last ? 1 : 0;
      return true;
    }
    std::map<sdk::TransmissionId, Pcm> talkers;
    double x = 0;
    int finished = 0;
  } sink;
  bob.sink = &sink;
  must(alice->say({"proximity", sound_of(sine(600, 300))}));
  must(bob->play_on_net({"atc", sound_of(sine(1400, 300))}, {"Tower"}));
  table.until([&] { return sink.finished == 2; });

  for (const auto& [talker] : bob.told<sdk::TransmissionStarted>()) {
    const Pcm& pcm = sink.talkers.at(talker.transmission);
    EXPECT_GE(tone_ms(pcm, talker.local ? 1400 : 600), 280);
    EXPECT_LE(tone_ms(pcm, talker.local ? 600 : 1400), 5);
  }
  EXPECT_NEAR(sink.x, -10, 0.5);
  EXPECT_EQ(peak(bob.heard), 0);
}

TEST_F(SdkRoom, TalkersWhoVanishGiveTheirDecodersBack) {
  struct Sink final : sdk::TalkerSink {
    bool on_talker(const sdk::TalkerBlock& block) noexcept override {
      decoding.insert(block.transmission);
      if (block.last) decoding.erase(block.transmission);
      return true;
    }
    std::set<sdk::TransmissionId> decoding;
  } sink;
  bob.sink = &sink;
  model::Net everyone = model::make_net("everyone", model::NetKind::kGlobal);
  everyone.max_talkers = 0;
  set_net(everyone);
  sdk::ClientOptions options = plain_options();
  options.worker = sdk::make_worker();
  options.max_talkers = 1;

  // In all, more than Bob has decoders.
  for (int wave = 0; wave < 9; ++wave) {
    std::vector<Player> visitors;
    model::RoomUpdate removal;
    for (int i = 0; i < 4; ++i) {
      model::Session session{.player = "visitor-" + std::to_string(i)};
      must(visitors.emplace_back(options)->join(relay.admit(session)));
      removal.ended.push_back({session.id});
      table.until([&] { return visitors.back()->hud().state == sdk::VoiceState::kOn; });
      must(visitors.back()->say({"everyone", sound_of(sine(600, 30'000))}));
    }
    table.until([&] { return sink.decoding.size() == visitors.size(); });
    relay.update(removal);
    table.until([&] { return sink.decoding.empty(); });
  }
  EXPECT_EQ(bob.told<sdk::TransmissionEnded>().size(), 36U);
}

TEST_F(SdkRoom, ManySessionsShareOneThread) {
  sdk::ClientOptions options = plain_options();
  options.worker = sdk::make_worker();
  options.max_talkers = 1;
  std::vector<Player> crowd;
  for (int i = 0; i < 40; ++i) must(crowd.emplace_back(options)->join(relay.admit("p" + std::to_string(i))));
  table.until([&] {
    return std::ranges::all_of(crowd,
                               [](const Player& one) { return one->hud().state == sdk::VoiceState::kOn; });
  });
  must(alice->say({"", sound_of(sine(600, 200))}));
  table.until([&] {
    return std::ranges::all_of(crowd, [](const Player& one) { return one->stats().frames_received == 11; });
  });
}

// For ThreadSanitizer above all: capture, playback and two game threads, each at its own pace.
TEST_F(SdkRoom, EveryThreadMayRunAtOnce) {
  // With vad, nothing would be sent whenever the noise filter took the tone for noise.
  Player carol({.settings = {.key_mode = sdk::KeyMode::kVox, .vad = false},
                .input = {44'100, 2},
                .output = {44'100, 2}});
  must(carol->join(relay.admit("carol")));
  const sdk::Sound beep = sound_of(sine(900, 30));
  const auto every = [](int ms, auto work) {
    return std::jthread([ms, work = std::move(work)](const std::stop_token& stop) mutable {
      for (int i = 0; !stop.stop_requested(); ++i) {
        work(i);
        std::this_thread::sleep_for(std::chrono::milliseconds(ms));
      }
    });
  };
  std::atomic<float> loudest = 0;
  const std::array threads{
      every(10, [&, tone = sine(300, 20, 0.3F, 44'100)](int) { carol->push(tone); }),
      every(10,
            [&, out = Pcm(882)](int) mutable {
              carol->pull(out);
              carol->push_echo_reference(out);
              loudest = std::max(loudest.load(), peak(out));
            }),
      every(3,
            [&](int i) {
              must(carol->set_listener({.position = {i * 0.01, 0, 0}}));
              if (const auto id = carol->play(beep, {.loop = i % 2 == 0, .position = sdk::Vec3{1, 0, 0}});
                  id.ok()) {
                must(carol->set_position(*id, {2, 0, 0}));
                if (i % 2 == 0) carol->stop(*id);
              }
            }),
      every(70, [&](int i) {
        carol->set_key(sdk::Key::kPrimary, i % 4 != 3);
        must(carol->set("layers.world", i % 3 == 0 ? "off" : "on"));
        carol->poll_event();
        EXPECT_LE(carol->hud().mic_level, 1);
      })};
  must(alice->say({"", sound_of(sine(600, 20'000))}));
  table.until([&] { return carol->stats().frames_received > 50 && carol->stats().frames_sent > 10; });
  EXPECT_GT(loudest, 0.1);
  EXPECT_LE(loudest, 1);
}

}  // namespace
}  // namespace wilco::testing
