#include <fmt/core.h>

#include "clients/bench/scale/measures.h"
#include "wilco/v1/admin.pb.h"
#include "wilco/v1/game.pb.h"

namespace wilco::bench {
namespace {

constexpr int kRunsOfACall = 21;
constexpr int kRunsOfALargeCall = 5;

class RpcTimer {
 public:
  RpcTimer(World& world, Timings& timings) : world_(world), timings_(timings) {}

  void time_rooms() {
    const auto named = [](int run) { return Json{{"room", fmt::format("new-{}", run)}}; };
    time("CreateRoom", Job::kSame, named);
    time("GetRoom", Job::kSame, in_room());
    time("ListRooms", Job::kSame, Json{{"pageSize", 100}});
    time("UpdateRoom", Job::kInProportion,
         [&](int run) { return in_room({{"voiceEnabled", run % 2 == 0}}); });
    time("SetRoomState", Job::kInProportion,
         in_room({{"sessions", world_.sessions()}, {"nets", world_.nets()}}));
    time("BatchAdmitSessions", Job::kInProportion,
         [&](int run) { return with(named(run), {{"sessions", world_.sessions()}}); });
    time("DeleteRoom", Job::kInProportion, named);
  }

  void time_sessions() {
    const auto newcomer = [&](int run) { return world_.room_size() + run; };
    const auto admission = [&](int run) { return in_room({{"session", World::session(newcomer(run))}}); };
    time("AdmitSession", Job::kSame, admission);
    time("GetSession", Job::kSame, [&](int run) { return about(run); });
    time("ListSessions", Job::kSame, in_room({{"pageSize", 100}}));
    time("UpdateSession", Job::kSame, [&](int run) {
      return in_room({{"session", {{"player", World::player(2 * run)}, {"team", "turncoats"}}}});
    });
    time("RemoveSession", Job::kSame, [&](int run) { return about(newcomer(run)); });
    time("ListFormations", Job::kSame, in_room({{"pageSize", 100}}));
    time("UpdateFormations", Job::kSame, [&](int run) {
      const Json split{{"id", fmt::format("split-{}", run)},
                       {"level", "FORMATION_LEVEL_ELEMENT"},
                       {"members", {World::player(100 + 4 * run), World::player(101 + 4 * run)}}};
      return in_room({{"formations", {split}}});
    });
  }

  void time_nets() {
    const auto one_net = [](int run) {
      return Json{{"nets", {{{"id", "guard"}, {"kind", "NET_KIND_GLOBAL"}, {"maxTalkers", run + 1}}}}};
    };
    time("ListNets", Job::kInProportion, in_room());
    time("SetNets", Job::kInProportion, in_room({{"nets", world_.nets()}}));
    time("UpdateNets", Job::kInProportion, [&](int run) { return in_room(one_net(run)); });
    time("UpdateNetMembers", Job::kSame,
         [&](int run) { return in_room({{"net", "party"}, {"add", {World::player(2 * run + 1)}}}); });
    time("ListDefaultNets", Job::kSame, Json::object());
    time("SetDefaultNets", Job::kInProportion, [&](int run) { return Json{{"nets", one_net(run)}}; });
    time("UpdateDefaultNets", Job::kInProportion, one_net);
  }

  void time_moderation() {
    const auto in_this_room = [&](int run) { return about(200 + run); };
    const auto everywhere = [](int run) {
      return Json{{"player", World::player(300 + run)}, {"allRooms", true}};
    };
    for (const char* method : {"MutePlayer", "UnmutePlayer", "BanPlayer", "UnbanPlayer"}) {
      time(method, Job::kSame, in_this_room);
      time(method, Job::kSame, everywhere, ", all rooms");
    }
    time("KickPlayer", Job::kSame, [&](int run) { return about(400 + run); });
    for (const char* method : {"ListMutes", "ListBans"}) {
      time(method, Job::kSame, Json{{"pageSize", 100}});
      time(method, Job::kSame, [&](int /*run*/) { return in_room({{"pageSize", 100}}); }, ", one room");
    }
  }

  void time_the_server() {
    time("GetServer", Job::kSame, Json::object());
    time("UpdateServer", Job::kInProportion, [](int run) { return Json{{"voiceEnabled", run % 2 == 0}}; });
    const auto key = [](int run) { return Json{{"id", fmt::format("key-{}", run)}}; };
    time("CreateKey", Job::kSame,
         [&](int run) { return Json{{"key", with(key(run), {{"role", "ROLE_VIEWER"}})}}; });
    time("ListKeys", Job::kSame, Json{{"pageSize", 10}});
    time("RevokeKey", Job::kSame, key);
    time("RotateSecret", Job::kSame, Json::object());
    time("RotateCertificate", Job::kSame, Json::object());
    time("ListRelays", Job::kSame, Json::object());
    time("DrainRelay", Job::kSame, Json{{"name", "relay"}, {"cancel", true}});
    time("ListAuditEntries", Job::kSame, Json::object());
    time(
        "ListAuditEntries", Job::kSame, [](int /*run*/) { return Json{{"room", "match-199"}}; },
        ", one room");
  }

  void time_streams() {
    v1::StreamPositionsRequest batch;
    batch.set_room(World::kRoom);
    for (int number = 0; number < world_.room_size(); ++number)
      batch.add_positions()->set_player(World::player(number));
    const auto stream_positions = [&](int batches) {
      rpc::CallStream stream(world_.client(), *batch.GetDescriptor());
      stream.start();
      for (; batches > 0; --batches) stream.write(batch);
      stream.close_writes();
      for (v1::StreamPositionsResponse totals; stream.read(totals);) {
      }
      or_throw(stream.finish());
    };
    timings_.add("StreamPositions", Job::kInProportion, kRunsOfACall,
                 [&](int /*run*/) { stream_positions(1); });
    timings_.add("StreamPositions, 20 batches", Job::kInProportion, kRunsOfACall,
                 [&](int /*run*/) { stream_positions(20); });

    rpc::CallStream events(world_.client(), *v1::WatchEventsRequest::descriptor());
    events.start();
    events.write(*World::request("WatchEvents", in_room({{"kinds", {"EVENT_KIND_MUTED"}}})));
    events.close_writes();
    v1::WatchEventsResponse news;
    events.read(news);
    timings_.add("WatchEvents", Job::kSame, kRunsOfACall, [&](int run) {
      world_.call("MutePlayer", about(run));
      while (events.read(news) && news.events().empty()) {
      }
      if (news.events().empty()) throw std::runtime_error("a mute made no event");
    });
  }

 private:
  static Json with(Json fields, const Json& more) {
    fields.update(more);
    return fields;
  }
  static Json in_room(const Json& fields = Json::object()) { return with(fields, {{"room", World::kRoom}}); }
  static Json about(int number) { return in_room({{"player", World::player(number)}}); }

  template <std::invocable<int> Fields>
  void time(const std::string& method, Job job, const Fields& fields_for, const char* remark = "") {
    std::unique_ptr<rpc::Message> request;
    timings_.add(
        method + remark, job, job == Job::kSame ? kRunsOfACall : kRunsOfALargeCall,
        [&](int /*run*/) { world_.call(*request); },
        [&](int run) { request = World::request(method, fields_for(run)); });
  }
  void time(const std::string& method, Job job, const Json& fields) {
    time(method, job, [&](int /*run*/) { return fields; });
  }

  World& world_;
  Timings& timings_;
};

void expect_all_timed(const google::protobuf::FileDescriptor& file, const Timings& timings) {
  const google::protobuf::ServiceDescriptor& service = *file.service(0);
  for (int i = 0; i < service.method_count(); ++i) {
    if (std::ranges::count(timings.rows, service.method(i)->name(), &Timing::what) == 0)
      throw std::runtime_error(fmt::format("{} has not been timed", service.method(i)->name()));
  }
}

}  // namespace

void time_rpcs(World& world, Timings& timings) {
  RpcTimer timer(world, timings);
  timer.time_rooms();
  timer.time_sessions();
  timer.time_nets();
  timer.time_streams();
  timer.time_moderation();
  timer.time_the_server();
  expect_all_timed(*v1::Room::descriptor()->file(), timings);
  expect_all_timed(*v1::Server::descriptor()->file(), timings);
}

}  // namespace wilco::bench
