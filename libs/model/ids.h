#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>

namespace wilco::model {

// Random, and unique across rooms.
struct SessionId {
  std::array<std::uint8_t, 16> bytes{};
  auto operator<=>(const SessionId&) const = default;
};

// A session as its listeners know it. Derived, so it is the same on every relay.
enum class TalkerId : std::uint64_t {};

// A net on the wire. Derived from its id, so it outlives any change to the table.
enum class NetKey : std::uint32_t {};

// One key press, numbered by the talker.
enum class TransmissionId : std::uint32_t {};

// Both are (control's term, a counter) in one number, so they keep rising across restarts.
enum class Revision : std::uint64_t {};  // Of control's whole state.
enum class Epoch : std::uint64_t {};     // Of one room's placement. The highest wins.

inline constexpr int kTermShift = 40;

template <typename Stamp>
constexpr Stamp stamp(std::uint64_t term, std::uint64_t counter) {
  return Stamp{term << kTermShift | counter};
}

inline TalkerId talker_id(const SessionId& session) {
  std::uint64_t value = 0;
  for (int i = 0; i < 8; ++i) value = value << 8 | session.bytes[i];
  return TalkerId{value};
}

// 32-bit FNV-1a. A table in which two ids collide is refused.
constexpr NetKey net_key(std::string_view net_id) {
  std::uint32_t hash = 2166136261U;
  for (const char c : net_id) hash = (hash ^ static_cast<std::uint8_t>(c)) * 16777619U;
  return NetKey{hash};
}

}  // namespace wilco::model

template <>
struct std::hash<wilco::model::SessionId> {
  std::size_t operator()(const wilco::model::SessionId& id) const noexcept {
    std::size_t value = 0;
    std::memcpy(&value, id.bytes.data(), sizeof value);
    return value;
  }
};
