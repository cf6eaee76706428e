#include "tests/support/local_relay.h"
#include "tests/unit/c_api/c_player.h"

namespace wilco::testing {
namespace {

// Two teammates on one worker, Alice 10 m to Bob's left.
struct CRoom : ::testing::Test {
  void SetUp() override {
    worker.reset();
    ASSERT_OK(wilco_client_join(alice, relay.admit(alice_session).c_str()));
    ASSERT_OK(wilco_client_join(bob, relay.admit(bob_session).c_str()));
    EXPECT_STRNE(alice.next(WILCO_EVENT_CONNECTED)->relay, "");
    bob.next(WILCO_EVENT_CONNECTED);
  }

  LocalRelay relay;
  model::Session alice_session{.player = "alice",
                               .callsign = "Vipère",
                               .team = "blue",
                               .has_position = true,
                               .coordinates = {{-10, 0, 0}}};
  model::Session bob_session{
      .player = "bob", .team = "blue", .has_position = true, .coordinates = {{0, 0, 0}}};
  Owned<wilco_worker> worker = make(wilco_worker_destroy, wilco_worker_create);
  CPlayer alice{worker.get()};
  CPlayer bob{worker.get()};
};

TEST_F(CRoom, TheMicrophoneEffectIsHeardUntilItIsTakenBack) {
  const Pcm block = sine(700, 10);
  Pcm disguise = sine(1300, 10);
  const auto effect = [](void* user, float* pcm, size_t samples) {
    std::copy_n(static_cast<Pcm*>(user)->begin(), samples, pcm);
  };
  bob.step = [&] {
    wilco_client_push(alice, block.data(), block.size());
    bob.pull();
  };
  ASSERT_OK(wilco_client_set_microphone_effect(alice, effect, &disguise));
  ASSERT_OK(wilco_client_set_key(alice, WILCO_KEY_PRIMARY, 1));
  bob.until([&] { return bob.ms_of(1300) >= 200; });
  EXPECT_LT(tone_level(channel(bob.heard, 0), 700), 0.005);
  ASSERT_OK(wilco_client_set_microphone_effect(alice, nullptr, nullptr));
  bob.until([&] { return tone_level(channel(bob.heard, 0), 700) > 0.02; });
}

TEST_F(CRoom, TheEchoReferenceIsInTheOutputsFormat) {
  const Pcm stereo(2 * 2 * WILCO_SAMPLE_RATE + 2);
  const std::vector<std::int16_t> stereo16(960);
  ASSERT_OK(wilco_client_push_echo_reference(bob, stereo.data(), stereo.size() - 2));
  ASSERT_OK(wilco_client_push_echo_reference_s16(bob, stereo16.data(), stereo16.size()));
  EXPECT_FAILS(wilco_client_push_echo_reference(bob, stereo.data(), 3), WILCO_ERROR_INVALID_ARGUMENT,
               "whole frames");
  EXPECT_FAILS(wilco_client_push_echo_reference(bob, stereo.data(), stereo.size()), WILCO_ERROR_LIMIT_REACHED,
               "2 s");
  EXPECT_FAILS(wilco_client_push_echo_reference(bob, nullptr, 2), WILCO_ERROR_INVALID_ARGUMENT, "the buffer");
}

TEST_F(CRoom, AHeldKeyIsHeardAndShown) {
  ASSERT_OK(wilco_client_set_input_format(alice, 16'000, 1));
  const Pcm block = sine(1000, 10, 0.3F, 16'000);
  bob.step = [&] {
    wilco_client_push(alice, block.data(), block.size());
    bob.pull();
  };
  ASSERT_OK(wilco_client_set_key(alice, WILCO_KEY_PRIMARY, 1));
  bob.until([&] { return bob.ms_of(1000) >= 200; });

  EXPECT_STREQ(alice.next(WILCO_EVENT_GRANTED)->net, "team");
  const auto talking = own(wilco_client_hud(alice));
  EXPECT_TRUE(talking->state == WILCO_VOICE_ON && talking->transmitting && talking->mic_level > 0.1);
  EXPECT_STREQ(talking->transmitting_on, "team");
  EXPECT_STREQ(talking->player, "alice");
  EXPECT_STREQ(talking->callsign, "Vipère");
  EXPECT_STREQ(talking->secondary_net, "flight");
  const auto listening = own(wilco_client_hud(bob));
  ASSERT_EQ(listening->on_air_count, 1);
  EXPECT_STREQ(listening->on_air[0].callsign, "Vipère");
  EXPECT_LT(wilco_client_music_gain(bob), 0.9);

  ASSERT_OK(wilco_client_release_keys(alice));
  EXPECT_EQ(bob.next(WILCO_EVENT_TRANSMISSION_ENDED)->talker.transmission, listening->on_air[0].transmission);
  wilco_stats stats;
  ASSERT_OK(wilco_client_stats(bob, &stats));
  EXPECT_GE(stats.frames_received, 10);
  EXPECT_EQ(stats.frames_sent, 0);
}

TEST_F(CRoom, SpeechReachesATalkerCallbackWithItsPlace) {
  struct Taken {
    Pcm pcm;
    wilco_talker_block latest{};
  } taken;
  const auto take = [](void* user, const wilco_talker_block* block) -> wilco_bool {
    auto& into = *static_cast<Taken*>(user);
    into.pcm.insert(into.pcm.end(), block->samples, block->samples + block->count);
    into.latest = *block;
    return 1;
  };
  bob.step = [&] {
    std::array<float, 480> mix{};
    std::array<std::int16_t, 480> mix_s16{};
    wilco_client_pull_talkers(bob, mix.data(), mix.size(), take, &taken);
    wilco_client_pull_talkers_s16(bob, mix_s16.data(), mix_s16.size(), take, &taken);
    EXPECT_EQ(peak(mix) + std::ranges::max(mix_s16), 0);
  };
  wilco_speech_id id = 0;
  ASSERT_OK(wilco_client_say(alice, "proximity", tone(700, 400).get(), "Over here", 1000, &id));
  bob.until([&] { return taken.latest.last != 0; });

  EXPECT_GT(tone_ms(taken.pcm, 700), 250);
  EXPECT_TRUE(taken.latest.has_offset);
  EXPECT_NEAR(taken.latest.offset.x, -10, 0.5);
  const auto started = bob.next(WILCO_EVENT_TRANSMISSION_STARTED);
  EXPECT_EQ(started->talker.transmission, taken.latest.transmission);
  EXPECT_STREQ(started->talker.player, "alice");
  EXPECT_STREQ(started->talker.text, "Over here");
  EXPECT_THAT(started->talker.subtitle, ::testing::EndsWith("Vipère: Over here"));
  EXPECT_STREQ(started->message, "");
  const auto ended = alice.next(WILCO_EVENT_SPEECH_ENDED);
  EXPECT_EQ(ended->speech, id);
  EXPECT_STREQ(wilco_speech_outcome_name(ended->outcome), "said");
}

TEST_F(CRoom, ListsAndSelectsNets) {
  alice.next(WILCO_EVENT_NETS_CHANGED);
  const auto list = own(wilco_client_nets(alice));
  ASSERT_EQ(list->count, 4);
  EXPECT_TRUE(list->nets[0].is_default && list->nets[0].kind == WILCO_NET_TEAM);
  EXPECT_FALSE(list->nets[1].can_transmit);
  EXPECT_STREQ(list->nets[3].id, "proximity");
  EXPECT_TRUE(list->nets[3].positional && list->nets[3].range_m == 3000);

  ASSERT_OK(wilco_client_cycle_net(alice));
  EXPECT_STREQ(own(wilco_client_hud(alice))->selected_net, "atc");
  ASSERT_OK(wilco_client_select_net(alice, nullptr));
  EXPECT_STREQ(own(wilco_client_hud(alice))->selected_net, "team");
}

TEST_F(CRoom, SaysWhyItIsRefusedAndDisconnected) {
  ASSERT_OK(wilco_client_say(alice, "flight", tone(700, 100).get(), nullptr, 0, nullptr));
  const auto refused = alice.next(WILCO_EVENT_REFUSED);
  EXPECT_STREQ(refused->net, "flight");
  EXPECT_STREQ(wilco_refusal_name(refused->refusal), "not_member");
  EXPECT_EQ(alice.next(WILCO_EVENT_SPEECH_ENDED)->refusal, WILCO_REFUSAL_NOT_MEMBER);

  const CPlayer twin;
  ASSERT_OK(wilco_client_join(twin, relay.admit(alice_session).c_str()));
  const auto gone = alice.next(WILCO_EVENT_DISCONNECTED);
  EXPECT_STREQ(wilco_disconnect_reason_name(gone->reason), "displaced");
  EXPECT_STREQ(own(wilco_client_hud(alice))->message, gone->message);

  ASSERT_OK(wilco_client_leave(bob));
  EXPECT_EQ(bob.next(WILCO_EVENT_DISCONNECTED)->reason, WILCO_DISCONNECT_LEFT);
}

TEST_F(CRoom, BlocksAndNetsThatAreOffHoldAcrossAJoin) {
  const std::array players{"carol"};
  const std::array nets{"team"};
  ASSERT_OK(wilco_client_set_blocked_players(bob, players.data(), 1));
  ASSERT_OK(wilco_client_set_nets_off(bob, nets.data(), 1));
  ASSERT_OK(wilco_client_join(bob, relay.admit(bob_session).c_str()));
  bob.next(WILCO_EVENT_CONNECTED);
  CPlayer carol;
  ASSERT_OK(wilco_client_join(carol, relay.admit("carol").c_str()));
  ASSERT_OK(wilco_client_say(carol, "atc", tone(700, 300).get(), nullptr, 30'000, nullptr));
  EXPECT_EQ(carol.next(WILCO_EVENT_SPEECH_ENDED)->outcome, WILCO_SPEECH_SAID);
  for (const char* net : {"team", "atc"})
    ASSERT_OK(wilco_client_say(alice, net, tone(700, 100).get(), "", 1000, nullptr));

  const auto first = bob.next(WILCO_EVENT_TRANSMISSION_STARTED);
  EXPECT_STREQ(first->talker.player, "alice");
  EXPECT_STREQ(first->talker.net, "atc");
}

TEST_F(CRoom, LocalSpeechOnAnUnknownNetPlaysAndSaysSo) {
  bob.next(WILCO_EVENT_NETS_CHANGED);
  const wilco_vec3 offset{5, 0, 0};
  for (const std::string net : {"atc", "act"}) {
    ASSERT_OK(
        wilco_client_play_on_net(bob, net.c_str(), tone(700, 100).get(), nullptr, "Tower", &offset, nullptr));
    const auto ended = bob.next(WILCO_EVENT_SPEECH_ENDED);
    EXPECT_EQ(ended->outcome, WILCO_SPEECH_SAID);
    EXPECT_EQ(ended->unknown_net, net == "act");
    EXPECT_TRUE(bob.next(WILCO_EVENT_TRANSMISSION_STARTED)->talker.local);
  }
}

}  // namespace
}  // namespace wilco::testing
