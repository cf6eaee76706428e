#include "clients/sdk/devices/port.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "libs/model/text.h"

namespace wilco::devices {
namespace {

constexpr std::chrono::seconds kRetryAfter{2};

// SDL adds " (2)" to a name that it has seen, even if that was the same device a moment ago.
std::string_view without_number(std::string_view name) {
  const std::size_t open = name.rfind(" (");
  const bool numbered = open != std::string_view::npos && name.ends_with(')') &&
                        name.find_first_not_of("0123456789", open + 2) == name.size() - 1;
  return numbered ? name.substr(0, open) : name;
}

const std::string* find_device(const std::vector<std::string>& available, const std::string& name) {
  auto found = std::ranges::find(available, name);
  if (found == available.end()) {
    found = std::ranges::find_if(available, [&](const std::string& each) {
      return model::equal_ignoring_case(without_number(each), without_number(name));
    });
  }
  return name.empty() || found == available.end() ? nullptr : &*found;
}

}  // namespace

bool Port::close_if_lost() {
  if (!stream_ || !stream_->is_lost()) return false;
  close();
  return true;
}

void Port::close() {
  if (!stream_) return;
  stream_.reset();
  // Or the level meter would stay where the last block left it.
  if (direction_ == Direction::kInput && client_.set_input_format({}).ok())
    client_.push(std::array<float, sdk::kSampleRate / 100>{});
}

sdk::DeviceStatus Port::update(bool wanted, const std::string& name, Clock::time_point now) {
  using enum sdk::DeviceState;
  if (auto listed = driver_.list(direction_); listed != available_) {
    available_ = std::move(listed);
    failures_.clear();
  }
  if (!wanted) {
    close();
    return {.state = kOff, .available = available_};
  }
  const std::string* device = find_device(available_, name);
  if (device != nullptr && move_to(*device, now))
    return {.state = kOpen, .name = *device, .available = available_};
  if (available_.empty() || !move_to(default_device(), now)) {
    close();
    return {.state = kUnavailable, .message = why_none(), .available = available_};
  }
  if (name.empty()) return {.state = kOpen, .available = available_};
  return {.state = kFallback, .message = why_not(name, device), .available = available_};
}

bool Port::move_to(const std::string& device, Clock::time_point now) {
  if (stream_ && stream_->name() == device) return true;
  if (const auto failed = failures_.find(device); failed != failures_.end() && now < failed->second.retry_at)
    return false;
  const auto fail = [&](const sdk::Error& error) {
    failures_[device] = {error.message, now + kRetryAfter};
    return false;
  };
  auto next = DeviceStream::open(driver_, client_, direction_, device, options_);
  if (!next.ok()) return fail(next.error());
  close();
  if (const sdk::Status started = (*next)->start(); !started.ok()) return fail(started.error());
  stream_ = *std::move(next);
  return true;
}

// A stream that names its device is never moved, so the room cannot come to hear the player's speakers.
std::string Port::default_device() const {
  const bool pin =
      direction_ == Direction::kInput && available_.size() == 1 && driver_.default_input_may_be_speakers();
  return pin ? available_.front() : "";
}

std::string Port::why_not(const std::string& name, const std::string* device) const {
  const std::string cause = device != nullptr ? fmt::format("will not open ({})", failures_.at(*device).cause)
                                              : "is not plugged in";
  return fmt::format("\"{}\" {}; using the default {}", model::printable(name), cause,
                     direction_ == Direction::kInput ? "microphone" : "output");
}

std::string Port::why_none() const {
  const bool input = direction_ == Direction::kInput;
  const std::string& cause = available_.empty() ? driver_.error() : failures_.at(default_device()).cause;
  return fmt::format("no {} {}{}; {} only", input ? "microphone" : "output device",
                     available_.empty() ? "was found" : "will open", cause.empty() ? "" : " (" + cause + ")",
                     input ? "listening" : "sending");
}

}  // namespace wilco::devices
