// A game's use of Wilco, with a sound file for its microphone: it holds the key while the file plays.
//   hello-cpp TOKEN FILE
#include <wilco/client.h>
#include <wilco/files.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <thread>

using namespace wilco::sdk;

// Each frame of the game. Returns whether the client has just joined.
bool handle_events(Client& radio) {
  bool joined = false;
  while (const auto event = radio.poll_event()) {
    if (const auto* gone = std::get_if<Disconnected>(&*event)) throw std::runtime_error(gone->message);
    if (const auto* refused = std::get_if<Refused>(&*event)) {
      throw std::runtime_error("refused: " + std::string(to_string(refused->reason)));
    }
    if (const auto* heard = std::get_if<TransmissionStarted>(&*event)) {
      std::cout << heard->talker.player << " is on " << heard->talker.net << '\n';
    }
    joined = joined || std::holds_alternative<Connected>(*event);
  }
  return joined;
}

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: hello-cpp TOKEN FILE");
  const Sound speech = or_throw(load_sound(argv[2])).to_mono();
  const auto radio = or_throw(Client::create());  // 48 kHz: mono in, stereo out.
  or_throw(radio->join(argv[1]));
  while (!handle_events(*radio)) std::this_thread::sleep_for(std::chrono::milliseconds(10));

  std::span<const float> unsaid = speech.samples();
  auto due = std::chrono::steady_clock::now();
  do {
    std::array<float, 480> microphone{};  // 10 ms.
    std::array<float, 960> speakers{};
    const std::size_t count = std::min(microphone.size(), unsaid.size());
    std::copy_n(unsaid.begin(), count, microphone.begin());
    unsaid = unsaid.subspan(count);

    radio->set_key(Key::kPrimary, count > 0);
    radio->push(microphone);  // A game does this in its capture callback,
    radio->pull(speakers);    // and this in its playback callback.
    handle_events(*radio);
    std::this_thread::sleep_until(due += std::chrono::milliseconds(10));
  } while (!unsaid.empty() || radio->hud().transmitting());

  std::cout << "sent " << radio->stats().frames_sent << " frames\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
