#pragma once

#include "libs/model/reasons.h"
#include "wilco/events.h"

namespace wilco::sdk {

std::optional<Refusal> to_refusal(model::Floor floor);
DisconnectReason to_public(model::CloseReason reason);

}  // namespace wilco::sdk
