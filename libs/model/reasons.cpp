#include "libs/model/reasons.h"

#include <array>

namespace wilco::model {
namespace {

struct ReasonText {
  std::string_view name;
  std::string_view sentence;
};

ReasonText text_of(CloseReason reason) {
  static constexpr std::array<ReasonText, 11> kTexts{{
      {"left", "the client left"},
      {"token_void", "the token is void: its session no longer exists"},
      {"removed", "the token is void: the session was removed"},
      {"replaced", "the token is void: the player was admitted again and has a newer token"},
      {"kicked", "the player was kicked"},
      {"banned", "the player is banned"},
      {"expired", "the token is void: the session expired"},
      {"room_closed", "the room is closed"},
      {"displaced", "another client connected with the same token"},
      {"wrong_version", "the relay does not speak this client's protocol version"},
      {"unreachable", "the relay is unreachable"},
  }};
  const auto index = static_cast<std::size_t>(reason);
  return index < kTexts.size() ? kTexts[index] : ReasonText{"closed", "the relay closed the connection"};
}

}  // namespace

std::string_view to_string(Floor floor) {
  static constexpr std::array<std::string_view, 7> kNames{"unknown",    "granted",     "busy",     "muted",
                                                          "not_member", "not_allowed", "voice_off"};
  const auto index = static_cast<std::size_t>(floor);
  return index < kNames.size() ? kNames[index] : "refused";
}

std::string_view to_string(CloseReason reason) { return text_of(reason).name; }
std::string_view describe(CloseReason reason) { return text_of(reason).sentence; }

}  // namespace wilco::model
