#include "clients/bench/audio/client_cost.h"
#include "clients/bench/audio/client_delay.h"
#include "clients/bench/audio/reports.h"

namespace wilco::bench {

Report client_report(const AudioOptions& options) {
  Pcm speech;
  for (const Pcm& recording : load_speech(options.speech))
    speech.insert(speech.end(), recording.begin(), recording.end());
  ClientRoom room;
  const auto percent = [&](const ClientLoad& load) {
    return 100 * client_cost(room, load, speech, options.seconds);
  };
  Report report{{"noise_filter", sdk::noise_filter_name()}};
  report["cpu_percent"]["idle"] = percent({});
  report["cpu_percent"]["sending"] = percent({.sending = true});
  report["cpu_percent"]["eight_talkers"] = percent({.talkers = 8, .radio_effect = false});
  report["cpu_percent"]["eight_radios_and_32_sounds"] = percent({.talkers = 8, .sounds = 32});
  for (const bool noise_filter : {false, true}) {
    const std::vector<double> delays = client_delays(room, noise_filter, speech);
    report[noise_filter ? "delay_ms_with_noise_filter" : "delay_ms"] = {{"median", median(delays)},
                                                                        {"worst", std::ranges::max(delays)}};
  }
  return report;
}

}  // namespace wilco::bench
