#include "clients/sdk/session/reasons.h"

#include <array>

namespace wilco::sdk {

static_assert(static_cast<int>(Refusal::kBusy) == static_cast<int>(model::Floor::kBusy));
static_assert(static_cast<int>(Refusal::kVoiceOff) == static_cast<int>(model::Floor::kVoiceOff));
static_assert(static_cast<int>(DisconnectReason::kUnreachable) ==
              static_cast<int>(model::CloseReason::kUnreachable));

std::optional<Refusal> to_refusal(model::Floor floor) {
  if (floor == model::Floor::kUnknown || floor == model::Floor::kGranted) return std::nullopt;
  // A newer relay may have reasons that this client does not know.
  return floor <= model::Floor::kVoiceOff ? static_cast<Refusal>(floor) : Refusal::kNotAllowed;
}

DisconnectReason to_public(model::CloseReason reason) {
  return reason <= model::CloseReason::kUnreachable ? static_cast<DisconnectReason>(reason)
                                                    : DisconnectReason::kRemoved;
}

std::string_view to_string(Refusal refusal) { return model::to_string(static_cast<model::Floor>(refusal)); }

std::string_view to_string(DisconnectReason reason) {
  return model::to_string(static_cast<model::CloseReason>(reason));
}

std::string_view to_string(SpeechOutcome outcome) {
  static constexpr std::array<std::string_view, 5> kNames{"said", "refused", "timed_out", "interrupted",
                                                          "cancelled"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

}  // namespace wilco::sdk
