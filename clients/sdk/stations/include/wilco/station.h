#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "wilco/audio.h"

namespace wilco::sdk {

enum class StationState {
  kOff,  // It is not being played, or its layer is off. There is no connection.
  kConnecting,
  kPlaying,
  kRetrying,  // After a failure, with back-off. It never gives up.
};

struct StationStatus {
  StationState state = StationState::kOff;
  std::string error;  // For people: the latest failure, until audio comes again.
};

// An internet radio station, over HTTP, Icecast or SHOUTcast, in MP3, Ogg Vorbis or Ogg Opus; or an M3U or
// PLS playlist of such. Give it to Client::play(), placed or not. It has a thread of its own, and is
// connected only while it can be heard. A live stream starts at its live edge each time; a file, known by its
// Content-Length, plays from its start, and repeats.
class Station : public Source {
 public:
  // It does not connect yet. Fails with kInvalidArgument for anything but an http or https URL; redirects
  // and playlists are held to the same, and may not lead from the internet to the local network. The player's
  // machine makes the request, so do not take URLs from other players.
  static Result<std::shared_ptr<Station>> open(std::string_view url);

  // From any thread.
  virtual StationStatus status() const = 0;
};

}  // namespace wilco::sdk
