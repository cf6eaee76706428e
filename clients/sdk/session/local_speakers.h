#pragma once

#include "clients/sdk/capture/announcer.h"
#include "clients/sdk/session/loopback.h"

namespace wilco::sdk {

// play_on_net(): a bot inside the client for each callsign that has something to say.
class LocalSpeakers {
 public:
  LocalSpeakers(Receiver& receiver, capture::Announcer::Report report)
      : receiver_(receiver), report_(std::move(report)) {}

  void add(capture::QueuedSpeech speech, Loopback::LocalIdentity identity) {
    LocalBot& speaker = speakers_.try_emplace(identity.callsign, receiver_, report_).first->second;
    speaker.identities.emplace(speech.id, std::move(identity));
    speaker.announcer.add(std::move(speech));
  }

  void cancel(std::uint64_t id, Time now) {
    for (auto& [callsign, speaker] : speakers_) speaker.announcer.cancel(id, now);
  }

  Time poll(Time now) {
    Time next = kNever;
    for (auto& [callsign, speaker] : speakers_) next = std::min(next, speaker.announcer.poll(true, now));
    std::erase_if(speakers_, [](const auto& entry) { return entry.second.announcer.is_idle(); });
    return next;
  }

 private:
  struct LocalBot {
    LocalBot(Receiver& receiver, const capture::Announcer::Report& report)
        : loopback(receiver, [this] { return identities.begin()->second; }),
          announcer(loopback,
                    [this, &report](std::uint64_t id, capture::Outcome outcome, model::Floor floor) {
                      identities.erase(id);
                      report(id, outcome, floor);
                    }) {}

    std::map<std::uint64_t, Loopback::LocalIdentity>
        identities;  // By speech, so the first is the next to play.
    Loopback loopback;
    capture::Announcer announcer;
  };

  Receiver& receiver_;
  capture::Announcer::Report report_;
  std::map<std::string, LocalBot> speakers_;
};

}  // namespace wilco::sdk
