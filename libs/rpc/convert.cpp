#include "libs/rpc/convert.h"

#include <fmt/core.h>

#include "libs/model/text.h"

namespace wilco::rpc {
namespace {

// The API's enums are the model's plus one, as zero is UNSPECIFIED.
Result<model::FormationLevel> level_from(v1::FormationLevel level) {
  if (!v1::FormationLevel_IsValid(level)) return invalid_argument("unknown formation level");
  if (level == v1::FORMATION_LEVEL_UNSPECIFIED) return model::FormationLevel::kFlight;
  return static_cast<model::FormationLevel>(level - 1);
}

v1::FormationLevel level_to(model::FormationLevel level) {
  return static_cast<v1::FormationLevel>(static_cast<int>(level) + 1);
}

Result<model::Net> net_from(const v1::Net& in) {
  if (in.kind() == v1::NET_KIND_UNSPECIFIED || !v1::NetKind_IsValid(in.kind())) {
    return invalid_argument(fmt::format("net {}: kind is required", model::quoted(in.id())));
  }
  const auto scope = level_from(in.scope());
  WILCO_TRY(scope);
  model::Net net = model::make_net(in.id(), static_cast<model::NetKind>(in.kind() - 1));
  net.is_default = in.default_();
  net.scope = *scope;
  net.members = to_vector(in.members());
  net.profile.signal_fade = in.signal_fade();
  if (!in.name().empty()) net.name = in.name();
  if (in.has_range_m()) net.range_m = in.range_m();
  if (in.has_positional()) net.positional = in.positional();
  if (in.has_max_talkers()) net.max_talkers = in.max_talkers();
  if (in.has_yield_after_s()) net.yield_after_s = in.yield_after_s();
  if (in.has_radio_effect()) net.profile.radio_effect = in.radio_effect();
  if (in.has_gain()) net.profile.gain = in.gain();
  if (in.has_band_low_hz()) net.profile.band_low_hz = in.band_low_hz();
  if (in.has_band_high_hz()) net.profile.band_high_hz = in.band_high_hz();
  if (in.has_drive()) net.profile.drive = in.drive();
  if (in.has_hiss()) net.profile.hiss = in.hiss();
  return net;
}

void net_to(const model::Net& net, v1::Net& out) {
  out.set_id(net.id);
  out.set_name(net.name);
  out.set_kind(static_cast<v1::NetKind>(static_cast<int>(net.kind) + 1));
  out.set_default_(net.is_default);
  out.set_range_m(net.range_m);
  out.set_scope(level_to(net.scope));
  out.set_positional(net.positional);
  out.set_max_talkers(net.max_talkers);
  out.set_yield_after_s(net.yield_after_s);
  assign(*out.mutable_members(), net.members);
  out.set_radio_effect(net.profile.radio_effect);
  out.set_gain(net.profile.gain);
  out.set_band_low_hz(net.profile.band_low_hz);
  out.set_band_high_hz(net.profile.band_high_hz);
  out.set_drive(net.profile.drive);
  out.set_hiss(net.profile.hiss);
  out.set_signal_fade(net.profile.signal_fade);
}

}  // namespace

Result<model::NetTable> from_proto(const Repeated<v1::Net>& nets) {
  model::NetTable table;
  for (const v1::Net& in : nets) {
    auto net = net_from(in);
    WILCO_TRY(net);
    table.push_back(*std::move(net));
  }
  return table;
}

Result<model::Formation> from_proto(const v1::Formation& formation) {
  const auto level = level_from(formation.level());
  WILCO_TRY(level);
  return model::Formation{formation.id(), *level, formation.parent(), formation.anchor()};
}

model::Vec3 from_proto(const v1::Position& position) { return {position.x(), position.y(), position.z()}; }

model::LinkQuality from_proto(const v1::LinkQuality& quality) {
  return {static_cast<std::uint16_t>(quality.round_trip_ms()),
          static_cast<std::uint8_t>(quality.uplink_loss_percent()),
          static_cast<std::uint8_t>(quality.downlink_loss_percent()), quality.over_tcp()};
}

void to_proto(const model::NetTable& nets, Repeated<v1::Net>& out) {
  for (const model::Net& net : nets) net_to(net, *out.Add());
}

void to_proto(const model::Formation& formation, v1::Formation& out) {
  out.set_id(formation.id);
  out.set_level(level_to(formation.level));
  out.set_parent(formation.parent);
  out.set_anchor(formation.anchor);
}

void to_proto(const model::Vec3& position, v1::Position& out) {
  out.set_x(position.x);
  out.set_y(position.y);
  out.set_z(position.z);
}

void to_proto(const model::LinkQuality& quality, v1::LinkQuality& out) {
  out.set_round_trip_ms(quality.round_trip_ms);
  out.set_uplink_loss_percent(quality.uplink_loss_percent);
  out.set_downlink_loss_percent(quality.downlink_loss_percent);
  out.set_over_tcp(quality.over_tcp);
}

void to_proto(std::chrono::system_clock::time_point time, google::protobuf::Timestamp& out) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  out.set_seconds(seconds.time_since_epoch().count());
  out.set_nanos(static_cast<std::int32_t>(Duration(time - seconds).count()));
}

}  // namespace wilco::rpc
