#include "clients/game/requests.h"

#include "libs/model/text.h"
#include "libs/rpc/convert.h"

namespace wilco::game {

void to_proto(const Player& player, v1::Session& out) {
  out.set_player(player.id);
  out.set_callsign(player.callsign);
  out.set_team(player.team);
  if (player.position) rpc::to_proto(*player.position, *out.mutable_position());
  out.set_formation(player.formation);
  if (player.transmit_nets) rpc::assign(*out.mutable_transmit_nets()->mutable_ids(), *player.transmit_nets);
  out.set_priority(player.priority);
  out.set_monitor(player.monitor);
  rpc::assign(*out.mutable_blocked_players(), player.blocked_players);
  rpc::assign(*out.mutable_private_nets(), player.private_nets);
}

void to_proto(const Formation& formation, v1::Formation& out) {
  rpc::to_proto(model::Formation{formation.id, formation.level, formation.parent, formation.anchor}, out);
  rpc::assign(*out.mutable_members(), formation.members);
}

void to_proto(const PlayerChange& change, v1::UpdateSessionRequest& out) {
  Player player{.id = out.session().player()};
  const auto take = [&](const char* path, const auto& given, auto& field) {
    if (!given) return;
    field = *given;
    out.mutable_update_mask()->add_paths(path);
  };
  take("callsign", change.callsign, player.callsign);
  take("team", change.team, player.team);
  take("position", change.position, player.position);
  take("formation", change.formation, player.formation);
  take("transmit_nets", change.transmit_nets, player.transmit_nets);
  take("priority", change.priority, player.priority);
  take("monitor", change.monitor, player.monitor);
  take("blocked_players", change.blocked_players, player.blocked_players);
  take("private_nets", change.private_nets, player.private_nets);
  to_proto(player, *out.mutable_session());
}

Status check_utf8(const google::protobuf::Message& request) {
  using Field = google::protobuf::FieldDescriptor;
  const auto& values = *request.GetReflection();
  std::vector<const Field*> fields;
  values.ListFields(request, &fields);
  for (const Field* field : fields) {
    const bool many = field->is_repeated();
    for (int i = 0; i < (many ? values.FieldSize(request, field) : 1); ++i) {
      if (field->type() == Field::TYPE_MESSAGE) {
        WILCO_TRY(check_utf8(many ? values.GetRepeatedMessage(request, field, i)
                                  : values.GetMessage(request, field)));
      } else if (field->type() == Field::TYPE_STRING) {
        const std::string text =
            many ? values.GetRepeatedString(request, field, i) : values.GetString(request, field);
        if (model::is_utf8(text)) continue;
        return invalid_argument(field->name() + " " + model::quoted(text) + " is not valid UTF-8");
      }
    }
  }
  return {};
}

}  // namespace wilco::game
