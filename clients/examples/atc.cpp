// A control tower that speaks with eSpeak NG. It gives each pilot who calls on the atc net a place in the
// queue to land, and clears them in turn as the runway comes free.
//   atc TOKEN [SECONDS_ON_THE_RUNWAY]
#include <espeak-ng/speak_lib.h>
#include <wilco/client.h>

#include <algorithm>
#include <deque>
#include <iostream>

using namespace wilco::sdk;
using Clock = std::chrono::steady_clock;

namespace {

constexpr const char* kNet = "atc";

// Any engine will do that turns text into samples.
class Synthesiser {
 public:
  Synthesiser() : rate_(espeak_Initialize(AUDIO_OUTPUT_SYNCHRONOUS, 0, nullptr, espeakINITIALIZE_DONT_EXIT)) {
    if (rate_ <= 0 || espeak_SetVoiceByName("en") != EE_OK)
      throw std::runtime_error("eSpeak NG did not start");
    espeak_SetSynthCallback([](short* samples, int count, espeak_EVENT* events) {
      auto& pcm = *static_cast<std::vector<std::int16_t>*>(events->user_data);
      pcm.insert(pcm.end(), samples, samples + count);
      return 0;
    });
  }

  Sound speak(const std::string& text) const {
    std::vector<std::int16_t> pcm;
    espeak_Synth(text.c_str(), text.size() + 1, 0, POS_CHARACTER, 0, espeakCHARS_UTF8, nullptr, &pcm);
    return or_throw(Sound::from_pcm(pcm, {rate_, 1}));
  }

 private:
  int rate_;
};

class Tower {
 public:
  Tower(Client& radio, std::chrono::seconds runway_time) : radio_(radio), runway_time_(runway_time) {}

  void on_call(const Talker& pilot) {
    // Only bots give their text. Two towers would answer each other for ever.
    if (pilot.net != kNet || !pilot.text.empty()) return;
    auto place = std::ranges::find(queue_, pilot.player, &Talker::player);
    if (place == queue_.end()) place = queue_.insert(place, pilot);
    const auto number = place - queue_.begin() + 1;
    if (number > 1 || Clock::now() < runway_free_) {
      tell(pilot, "hold, you are number " + std::to_string(number) + " to land.");
    }
  }

  void clear_next() {
    if (queue_.empty() || Clock::now() < runway_free_) return;
    tell(queue_.front(), "runway two seven, cleared to land.");
    queue_.pop_front();
    runway_free_ = Clock::now() + runway_time_;
  }

 private:
  void tell(const Talker& pilot, const std::string& words) {
    // A callsign is a player's own text, and control characters are commands to eSpeak and to terminals.
    std::string text = pilot.callsign + ", Tower, " + words;
    std::erase_if(text, [](unsigned char c) { return c < ' '; });
    const auto queued = radio_.say({kNet, voice_.speak(text), text});
    std::cout << (queued.ok() ? text : "not said: " + queued.error().message) << '\n';
  }

  Client& radio_;
  const Synthesiser voice_;
  const std::chrono::seconds runway_time_;
  std::deque<Talker> queue_;
  Clock::time_point runway_free_;
};

}  // namespace

int main(int argc, char** argv) try {
  std::cout << std::unitbuf;
  const long seconds = argc == 3 ? std::strtol(argv[2], nullptr, 10) : 30;
  if (argc < 2 || argc > 3 || seconds <= 0)
    throw std::runtime_error("usage: atc TOKEN [SECONDS_ON_THE_RUNWAY]");
  // It never pulls: events tell it who has called.
  const auto radio = or_throw(Client::create({.max_talkers = 1}));
  Tower tower(*radio, std::chrono::seconds(seconds));
  or_throw(radio->join(argv[1]));

  for (;; tower.clear_next()) {
    const auto event = radio->wait_event(std::chrono::milliseconds(200));
    if (!event) continue;
    if (std::holds_alternative<Connected>(*event)) std::cout << "on the air\n";
    if (const auto* call = std::get_if<TransmissionEnded>(&*event)) tower.on_call(call->talker);
    if (const auto* gone = std::get_if<Disconnected>(&*event)) throw std::runtime_error(gone->message);
    if (const auto* end = std::get_if<SpeechEnded>(&*event); end && end->outcome != SpeechOutcome::kSaid) {
      std::cout << "not said: " << to_string(end->outcome) << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
