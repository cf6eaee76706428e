#include "clients/ctl/tables.h"

#include <fmt/format.h>

#include "clients/ctl/format.h"

namespace wilco::ctl {
namespace {

std::string reach_of(const v1::Net& net) {
  if (net.kind() == v1::NET_KIND_PROXIMITY) return fmt::format("{:g} m", net.range_m());
  if (net.kind() == v1::NET_KIND_FLIGHT)
    return short_name(v1::FormationLevel_Name(net.scope()), "FORMATION_LEVEL_");
  return joined(net.members());
}

std::string position_of(const v1::Session& session) {
  if (!session.has_position()) return session.status().has_position() ? "not yet streamed" : "";
  return fmt::format("{:.0f},{:.0f},{:.0f}", session.position().x(), session.position().y(),
                     session.position().z());
}

std::string state_of(const v1::SessionStatus& status) {
  if (!status.transmitting_on().empty()) return "on " + status.transmitting_on();
  return status.connected() ? "connected" : "offline";
}

std::string state_of(const v1::Relay& relay, const v1::Worker& worker) {
  if (!relay.up()) return "down";
  if (worker.stalled()) return "stalled";
  if (relay.draining()) return "draining";
  if (worker.reachability() == v1::REACHABILITY_UNREACHABLE) return "unreachable";
  return worker.full() ? "full" : "up";
}

std::string reach_of(const v1::Worker& worker) {
  if (worker.reachability() == v1::REACHABILITY_UNSPECIFIED) return "";
  if (worker.reachability() == v1::REACHABILITY_UNTESTED) return "not yet";
  return worker.reachability() == v1::REACHABILITY_REACHED ? "yes" : "no";
}

std::string link_of(const v1::SessionStatus& status) {
  if (!status.has_link()) return "";
  const v1::LinkQuality& link = status.link();
  return fmt::format("{} ms, loss {}% up {}% down{}", link.round_trip_ms(), link.uplink_loss_percent(),
                     link.downlink_loss_percent(), link.over_tcp() ? ", TCP" : "");
}

std::string notes_on(const v1::Session& session) {
  std::vector<std::string> notes;
  if (session.status().muted()) notes.emplace_back("muted");
  if (session.monitor()) notes.emplace_back("monitor");
  if (session.priority() != 0) notes.push_back(fmt::format("priority={}", session.priority()));
  if (session.has_transmit_nets()) notes.push_back("transmit_nets=" + joined(session.transmit_nets().ids()));
  if (!session.private_nets().empty()) notes.push_back("private_nets=" + joined(session.private_nets()));
  if (!session.blocked_players().empty())
    notes.push_back(fmt::format("blocks={}", session.blocked_players_size()));
  return fmt::format("{}", fmt::join(notes, " "));
}

}  // namespace

void print_nets(const rpc::Repeated<v1::Net>& nets) {
  Table table({"NET", "NAME", "KIND", "DEFAULT", "TALKERS", "POSITIONAL", "EFFECT", "GAIN", "REACH"});
  for (const v1::Net& net : nets) {
    table.add({net.id(), net.name(), short_name(v1::NetKind_Name(net.kind()), "NET_KIND_"),
               net.default_() ? "yes" : "",
               net.max_talkers() == 0 ? "any" : std::to_string(net.max_talkers()), yes_no(net.positional()),
               yes_no(net.radio_effect()), fmt::format("{:g}", net.gain()), reach_of(net)});
  }
  table.print();
}

void print_restrictions(const rpc::Repeated<v1::Restriction>& restrictions) {
  Table table({"PLAYER", "ROOM", "UNTIL", "BY", "REASON"});
  for (const v1::Restriction& entry : restrictions) {
    table.add({entry.player(), entry.room().empty() ? entry.room_prefix() + "*" : entry.room(),
               entry.has_expire_time() ? utc(entry.expire_time()) : "no end", entry.actor(), entry.reason()});
  }
  table.print();
}

void print_sessions(const v1::ListSessionsResponse& list) {
  Table table({"PLAYER", "CALLSIGN", "TEAM", "FORMATION", "POSITION", "STATE", "LINK", "NOTES"});
  for (const v1::Session& session : list.sessions()) {
    table.add({session.player(), session.callsign(), session.team(), session.formation(),
               position_of(session), state_of(session.status()), link_of(session.status()),
               notes_on(session)});
  }
  table.print();
}

void print_rooms(const v1::ListRoomsResponse& list) {
  Table table({"ROOM", "SESSIONS", "CONNECTED", "RELAY", "REGION", "VOICE", "NETS", "LASTS"});
  for (const v1::Room& room : list.rooms()) {
    table.add({room.name(), std::to_string(room.sessions()), std::to_string(room.connected()),
               room.relay().empty() ? "" : fmt::format("{} #{}", room.relay(), room.worker()), room.region(),
               room.voice_enabled() ? "on" : "off", room.own_nets() ? "own" : "default",
               room.persistent() ? "until deleted" : "until empty"});
  }
  table.print();
}

void print_relays(const v1::ListRelaysResponse& list) {
  Table table({"RELAY", "WORKER", "STATE", "REGION", "ROOMS", "CONNECTIONS", "BUSY", "ADDRESSES", "REACHED"});
  for (const v1::Relay& relay : list.relays()) {
    for (int index = 0; index < relay.workers_size(); ++index) {
      const v1::Worker& worker = relay.workers(index);
      table.add({relay.name(), std::to_string(index), state_of(relay, worker), relay.region(),
                 std::to_string(worker.rooms()), std::to_string(worker.connections()),
                 fmt::format("{:.0f}%", 100 * worker.busy()), joined(worker.addresses()), reach_of(worker)});
    }
  }
  table.print();
}

void print_admissions(const rpc::Repeated<v1::Admission>& admissions) {
  Table table({"PLAYER", "TOKEN"});
  for (const v1::Admission& admission : admissions) {
    table.add({admission.player(),
               admission.token().empty() ? "refused: " + admission.refusal() : admission.token()});
  }
  table.print();
}

}  // namespace wilco::ctl
