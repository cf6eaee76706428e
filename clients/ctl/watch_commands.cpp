#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "clients/ctl/format.h"
#include "clients/ctl/tables.h"
#include "clients/ctl/tool.h"
#include "libs/config/flags.h"

namespace wilco::ctl {
namespace {

// Several responses as one JSON object: each has fields of its own name.
void say_merged_json(std::initializer_list<const Message*> responses) {
  std::vector<std::string> members;
  for (const Message* response : responses) {
    std::string json = to_json(*response);
    if (const std::size_t paging = json.rfind(",\"next_page_token\":\"\""); paging != std::string::npos)
      json.replace(paging, json.npos, "}");
    members.push_back(json.substr(1, json.size() - 2));
  }
  Tool::say(fmt::format("{{{}}}", fmt::join(members, ",")));
}

void print_mutes(const v1::ListMutesResponse& mutes) {
  Tool::say(mutes.mutes().empty() ? "Nobody is muted." : "Muted:");
  if (!mutes.mutes().empty()) print_restrictions(mutes.mutes());
}

void print_server(const v1::Server& server) {
  Tool::say(fmt::format("Wilco {}, led by {} in term {}. Voice is {}.{}", server.version(), server.leader(),
                        server.term(), server.voice_enabled() ? "on" : "OFF",
                        server.database_available() ? "" : " THE DATABASE IS DOWN."));
  Tool::say(fmt::format("Relays: {}   Rooms: {}   Sessions: {}   Connected: {}", server.relays(),
                        server.rooms(), server.sessions(), server.connected()));
}

void print_room(const v1::Room& room) {
  Tool::say(fmt::format("Room {}, on {}. Voice is {}.", room.name(),
                        room.relay().empty() ? "NO RELAY" : "relay " + room.relay(),
                        room.voice_enabled() ? "on" : "OFF"));
  Tool::say(fmt::format("Sessions: {}   Connected: {}", room.sessions(), room.connected()));
}

template <typename Request>
Request about(const std::string& room) {
  Request request;
  request.set_room(room);
  return request;
}

template <typename Summary, typename Nets>
Status show_status(Tool& tool, const std::string& room, const Message& summary_request,
                   const Message& nets_request, void (*print_summary)(const Summary&)) {
  Summary summary;
  Nets nets;
  WILCO_TRY(tool.call(summary_request, summary));
  WILCO_TRY(tool.call(nets_request, nets));
  const auto mutes = tool.list<v1::ListMutesResponse>(about<v1::ListMutesRequest>(room));
  WILCO_TRY(mutes);
  if (tool.json()) {
    say_merged_json({&summary, &nets, &*mutes});
    return {};
  }
  print_summary(summary);
  Tool::say("");
  print_nets(nets.nets());
  Tool::say("");
  print_mutes(*mutes);
  return {};
}

Status status(Tool& tool, const std::string& room) {
  if (room.empty()) {
    return show_status<v1::GetServerResponse, v1::ListDefaultNetsResponse>(
        tool, room, v1::GetServerRequest(), v1::ListDefaultNetsRequest(),
        [](const v1::GetServerResponse& response) { print_server(response.server()); });
  }
  return show_status<v1::GetRoomResponse, v1::ListNetsResponse>(
      tool, room, about<v1::GetRoomRequest>(room), about<v1::ListNetsRequest>(room),
      [](const v1::GetRoomResponse& response) { print_room(response.room()); });
}

void print_event(const v1::Event& event) {
  std::string line = fmt::format("{} {:<20}", utc(event.time()),
                                 short_name(v1::EventKind_Name(event.kind()), "EVENT_KIND_"));
  for (const auto& [label, value] : {std::pair{"room", event.room()},
                                     {"player", event.player()},
                                     {"net", event.net()},
                                     {"relay", event.relay()},
                                     {"reason", event.reason()}}) {
    if (!value.empty()) line += fmt::format(" {}={}", label, value);
  }
  Tool::say(line);
}

// Resumes after an outage, for as long as control was reached once. A count of 0 is no end.
Status follow_events(Tool& tool, v1::WatchEventsRequest request, std::size_t count) {
  const auto client = tool.client();
  WILCO_TRY(client);
  const Time give_up_at = std::chrono::steady_clock::now() + tool.timeout;
  bool reached = false;
  for (std::size_t shown = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(250))) {
    rpc::CallStream stream(**client, *request.GetDescriptor());
    stream.start();
    stream.write(request);
    for (v1::WatchEventsResponse response; stream.read(response); std::fflush(stdout)) {
      if (!std::exchange(reached, true))
        fmt::print(stderr, "watching; the cursor is {}\n", response.cursor());
      request.set_cursor(response.cursor());
      for (const v1::Event& event : response.events()) {
        tool.show(event, [&] { print_event(event); });
        if (++shown == count) return {};
      }
    }
    Status ended = stream.finish();
    if (ended.ok() || ended.error().code != ErrorCode::kUnavailable) return ended;
    if (!reached && std::chrono::steady_clock::now() >= give_up_at) return ended;
  }
}

template <typename Item>
void keep_first(rpc::Repeated<Item>& items, int count, const auto& rank) {
  std::sort(items.pointer_begin(), items.pointer_end(),
            [&](const Item* a, const Item* b) { return rank(*a) < rank(*b); });
  if (items.size() > count) items.DeleteSubrange(count, items.size() - count);
}

void begin_frame() { std::fputs(isatty(STDOUT_FILENO) != 0 ? "\x1b[H\x1b[2J" : "\n", stdout); }

Status draw_server(Tool& tool, int rows) {
  v1::GetServerResponse server;
  WILCO_TRY(tool.call(v1::GetServerRequest(), server));
  const auto relays = tool.list<v1::ListRelaysResponse>(v1::ListRelaysRequest());
  WILCO_TRY(relays);
  auto rooms = tool.list<v1::ListRoomsResponse>(v1::ListRoomsRequest());
  WILCO_TRY(rooms);
  keep_first(*rooms->mutable_rooms(), rows, [](const v1::Room& room) {
    return std::tuple{-std::int64_t{room.connected()}, -std::int64_t{room.sessions()},
                      std::string_view(room.name())};
  });
  if (tool.json()) {
    say_merged_json({&server, &*relays, &*rooms});
    return {};
  }
  begin_frame();
  print_server(server.server());
  Tool::say("");
  print_relays(*relays);
  Tool::say("");
  print_rooms(*rooms);
  return {};
}

Status draw_room(Tool& tool, const std::string& name, int rows) {
  v1::GetRoomResponse room;
  WILCO_TRY(tool.call(about<v1::GetRoomRequest>(name), room));
  auto sessions = tool.list<v1::ListSessionsResponse>(about<v1::ListSessionsRequest>(name));
  WILCO_TRY(sessions);
  keep_first(*sessions->mutable_sessions(), rows, [](const v1::Session& session) {
    return std::tuple{session.status().transmitting_on().empty(), !session.status().connected(),
                      std::string_view(session.player())};
  });
  if (tool.json()) {
    say_merged_json({&room, &*sessions});
    return {};
  }
  begin_frame();
  print_room(room.room());
  Tool::say("");
  print_sessions(*sessions);
  return {};
}

struct WatchArguments {
  std::string room;
  std::size_t count = 0;
  int rows = 20;
  Duration interval = std::chrono::seconds(1);
  v1::WatchEventsRequest events;
};

Status top(Tool& tool, const WatchArguments& given) {
  for (std::size_t frame = 1;; ++frame) {
    Status drawn =
        given.room.empty() ? draw_server(tool, given.rows) : draw_room(tool, given.room, given.rows);
    const bool outage = !drawn.ok() && drawn.error().code == ErrorCode::kUnavailable && frame > 1;
    if (frame == given.count || (!drawn.ok() && !outage)) return drawn;
    if (outage) fmt::print(stderr, "{}\n", drawn.error().message);
    std::fflush(stdout);
    std::this_thread::sleep_for(given.interval);
  }
}

}  // namespace

void add_watch_commands(CLI::App& app, Tool& tool) {
  const auto given = std::make_shared<WatchArguments>();
  add_text(tool.command(app, "status", "Show the nets and who is muted, for the server or a room",
                        [=, &tool] { return status(tool, given->room); }),
           "ROOM", &given->room, "As this room's clients see them");

  CLI::App& events = tool.command(app, "events", "Follow what happens",
                                  [=, &tool] { return follow_events(tool, given->events, given->count); });
  add_text(events, "ROOM", given->events.mutable_room(), "Only this room");
  add_text(events, "--cursor", given->events.mutable_cursor(), "Resume after this event");
  add_choice(events, "--kind", *v1::EventKind_descriptor(), "EVENT_KIND_", "Only these kinds",
             [given](int kind) { given->events.add_kinds(static_cast<v1::EventKind>(kind)); })
      ->delimiter(',')
      ->take_all();
  events.add_option("--count", given->count, "Exit after this many events");

  CLI::App& live = tool.command(app, "top", "A live view of the fleet, or of a room",
                                [=, &tool] { return top(tool, *given); });
  add_text(live, "ROOM", &given->room, "This room's sessions, talkers first");
  config::add_duration(live, "--interval", given->interval, "Between updates")->default_str("1s");
  live.add_option("--rows", given->rows, "How many rooms or sessions")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  live.add_option("--count", given->count, "Exit after this many updates");
}

}  // namespace wilco::ctl
