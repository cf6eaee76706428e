#pragma once

// The stored form of each record. These keys are a file format: add to them, and never rename one.

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "libs/crypto/base64.h"
#include "services/control/core/records.h"

namespace wilco::control::stored {

void fields(auto& io, model::Vec3& v) { io("x", v.x)("y", v.y)("z", v.z); }
void fields(auto& io, model::Address& v) { io("host", v.host)("port", v.port); }

void fields(auto& io, model::Net& v) {
  io("id", v.id)("name", v.name)("kind", v.kind)("default", v.is_default)("range_m", v.range_m);
  io("scope", v.scope)("positional", v.positional)("max_talkers", v.max_talkers);
  io("yield_after_s", v.yield_after_s)("members", v.members);
  model::RadioProfile& p = v.profile;
  io("radio_effect", p.radio_effect)("gain", p.gain)("band_low_hz", p.band_low_hz);
  io("band_high_hz", p.band_high_hz)("drive", p.drive)("hiss", p.hiss)("signal_fade", p.signal_fade);
}

void fields(auto& io, SettingsRecord& v) {
  io("voice_enabled", v.voice_enabled)("nets", v.nets)("configured_nets", v.configured_nets);
}

void fields(auto& io, model::ClusterSecret& v) { io("id", v.id)("key", v.key); }

void fields(auto& io, KeyRecord& v) {
  io("id", v.id)("role", v.role)("room_prefix", v.room_prefix)("hash", v.hash)("revoked", v.revoked);
  io("request_id", v.request_id)("created", v.created);
}

void fields(auto& io, RelayRecord& v) {
  io("name", v.name)("instance", v.instance)("region", v.region)("workers", v.workers);
  io("drain_ordered", v.drain_ordered)("may_serve", v.may_serve);
}

void fields(auto& io, RoomRecord& v) {
  io("name", v.name)("region", v.region)("persistent", v.persistent)("voice_enabled", v.voice_enabled);
  io("nets", v.nets)("request_id", v.request_id)("created", v.created);
}

void fields(auto& io, FormationRecord& v) {
  model::Formation& f = v.formation;
  io("room", v.room)("id", f.id)("level", f.level)("parent", f.parent)("anchor", f.anchor);
  io("implicit", v.implicit)("owner", v.owner);
}

void fields(auto& io, Override& v) { io("field", v.field)("key", v.key); }

void fields(auto& io, SessionRecord& v) {
  model::Session& s = v.session;
  io("room", v.room)("id", s.id.bytes)("player", s.player)("callsign", s.callsign)("team", s.team);
  io("formation", s.formation)("has_position", s.has_position)("coordinates", s.coordinates);
  io("transmit_nets", s.transmit_nets)("priority", s.priority)("monitor", s.monitor);
  io("blocked_players", s.blocked_players)("secret_id", v.secret_id)("issued", v.issued);
  io("token_relays", v.token_relays)("request_id", v.request_id)("admitted", v.admitted);
  io("owner", v.owner)("caller_id", v.caller_id)("overrides", v.overrides);
}

void fields(auto& io, MembershipRecord& v) {
  io("room", v.room)("player", v.player)("net", v.net)("member", v.member)("owner", v.owner);
}

void fields(auto& io, DepartureRecord& v) {
  io("room", v.room)("player", v.player)("team", v.team)("anchors", v.anchors)("new_nets", v.new_nets);
}

void fields(auto& io, WriteCountRecord& v) {
  io("room", v.room)("caller_id", v.caller_id)("count", v.count)("sessions_expired", v.sessions_expired);
  io("time", v.time);
}

void fields(auto& io, ExpulsionRecord& v) {
  io("room", v.room)("player", v.player)("session", v.ended.id.bytes)("reason", v.ended.reason);
  io("message", v.ended.message)("time", v.time)("readmitted", v.settled);
}

void fields(auto& io, RestrictionRecord& v) {
  io("sanction", v.key.sanction)("room", v.key.room)("player", v.key.player)("room_prefix",
                                                                             v.key.room_prefix);
  io("until", v.until)("reason", v.reason)("actor", v.actor)("created", v.created)("lapses", v.lapses);
}

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;

struct JsonWriter {
  nlohmann::json object = nlohmann::json::object();

  template <typename T>
  JsonWriter& operator()(const char* key, T& value) {
    object.emplace(key, write(value));
    return *this;
  }
  template <typename T>
  JsonWriter& operator()(const char* key, std::optional<T>& value) {
    return value ? (*this)(key, *value) : *this;
  }

  static nlohmann::json write(WallTime& time) { return time.time_since_epoch().count(); }
  template <std::size_t N>
  static nlohmann::json write(std::array<std::uint8_t, N>& bytes) {
    return crypto::to_base64url(bytes);
  }
  template <typename T>
  static nlohmann::json write(std::vector<T>& items) {
    nlohmann::json list = nlohmann::json::array();
    for (T& item : items) list.push_back(write(item));
    return list;
  }
  template <typename T>
  static nlohmann::json write(T& value) {
    if constexpr (Plain<T>) {
      return value;
    } else {
      JsonWriter writer;
      fields(writer, value);
      return std::move(writer.object);
    }
  }
};

// Throws on a value of the wrong type.
struct JsonReader {
  const nlohmann::json::object_t& object;

  template <typename T>
  JsonReader& operator()(const char* key, T& value) {
    if (const auto found = object.find(std::string_view(key)); found != object.end())
      read(found->second, value);
    return *this;
  }

  static void read(const nlohmann::json& json, WallTime& time) {
    time = WallTime(Duration(json.get<std::int64_t>()));
  }
  template <std::size_t N>
  static void read(const nlohmann::json& json, std::array<std::uint8_t, N>& bytes) {
    const auto decoded = crypto::from_base64url(json.get<std::string>());
    if (!decoded || decoded->size() != N) throw std::invalid_argument("malformed bytes");
    std::ranges::copy(*decoded, bytes.begin());
  }
  template <typename T>
  static void read(const nlohmann::json& json, std::optional<T>& value) {
    read(json, value.emplace());
  }
  template <typename T>
  static void read(const nlohmann::json& json, std::vector<T>& items) {
    items.clear();
    for (const auto& item : json.get_ref<const nlohmann::json::array_t&>()) read(item, items.emplace_back());
  }
  template <typename T>
  static void read(const nlohmann::json& json, T& value) {
    if constexpr (Plain<T>) {
      json.get_to(value);
    } else {
      JsonReader reader{json.get_ref<const nlohmann::json::object_t&>()};
      fields(reader, value);
    }
  }
};

}  // namespace wilco::control::stored
