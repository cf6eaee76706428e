#pragma once

// The table of the API's methods. Each declares who may call it, which rooms it touches, and its handler. A
// method that is not in the table is refused.

#include "libs/rpc/channel.h"
#include "libs/rpc/convert.h"
#include "services/control/app/call.h"
#include "services/control/core/world.h"

namespace wilco::control {

class EventLog;
class ControlMetrics;
class RelayStreams;
class Store;
class Trust;

enum class Access : std::uint8_t {
  kReadRooms,   // Admin, game and viewer keys.
  kWriteRooms,  // Admin and game keys.
  kReadServer,  // Admin keys, and viewer keys with no prefix.
  kAdmin,
  kRelay,
};

// How a method is held to the room prefix of the caller's key.
enum class RoomScope : std::uint8_t {
  kOneRoom,       // Each request's `room` is required, and must start with the prefix.
  kRoomOrPrefix,  // The same, but `room` may be empty; the handler then keeps to the prefix itself.
  kPrefix,        // The request has no `room`, and the handler keeps to the prefix itself.
  kServer,        // It is about the whole server, so a key with a prefix is refused.
};

// What a unary handler works with. The key has been checked against the method's access and room scope. If
// the handler of a write returns an error, all that it changed is undone and nothing is stored.
struct Scope {
  World& world;
  const KeyRecord& key;
  const Trust& trust;
  const std::string& address;  // This replica's.
  bool database_available = true;
  std::vector<const Message*> audited;  // Parts of the request for the audit log.
};

// What a handler works with that reads and answers its call by itself. All of it lasts as long as the term.
struct StreamScope {
  World& world;
  const KeyRecord& key;
  RelayStreams& relays;
  EventLog& events;
  Store& store;
  CompletionLoop& loop;
  ControlMetrics& metrics;
};

struct Method {
  enum class Kind : std::uint8_t { kRead, kWrite, kAuditedWrite, kStream };

  Status authorise(const KeyRecord& key) const;
  Status authorise(const KeyRecord& key, const Message& request) const;
  // Empty if the request names none.
  std::string_view room_of(const Message& request) const { return room != nullptr ? room(request) : ""; }

  Access access;
  RoomScope rooms;
  Kind kind;
  std::string_view (*room)(const Message& request) = nullptr;
  // For all but kStream. `set_state` is null if the response does not say whether relays have the write.
  std::function<Status(Scope&, const Message& request, Message& response)> run;
  void (*set_state)(Message& response, v1::WriteState state) = nullptr;
  // For kStream.
  void (*open)(const StreamScope&, const CallPtr&) = nullptr;
};

class MethodTable {
 public:
  MethodTable();

  // Null if it is not declared.
  const Method* find(const MethodDescriptor& method) const { return find_in(methods_, &method); }

  template <RoomScope Rooms, typename Request, typename Response>
  void add(Access access, Method::Kind kind, Status (*handler)(Scope&, const Request&, Response&)) {
    Method& method = declare<Rooms, Request>(access, kind);
    method.run = [handler](Scope& scope, const Message& request, Message& response) {
      return handler(scope, static_cast<const Request&>(request), static_cast<Response&>(response));
    };
    if constexpr (requires(Response response) { response.state(); }) {
      method.set_state = [](Message& response, v1::WriteState state) {
        static_cast<Response&>(response).set_state(state);
      };
    }
  }

  // For streams, and for what only the database can answer.
  template <RoomScope Rooms, typename Request>
  void add_stream(Access access, void (*open)(const StreamScope&, const CallPtr&)) {
    declare<Rooms, Request>(access, Method::Kind::kStream).open = open;
  }

 private:
  template <RoomScope Rooms, typename Request>
  Method& declare(Access access, Method::Kind kind) {
    constexpr bool kNamesRoom = Rooms == RoomScope::kOneRoom || Rooms == RoomScope::kRoomOrPrefix;
    static_assert(
        kNamesRoom == requires(Request request) { request.room(); },
        "the room scope must agree with whether the request has a room");
    Method method{access, Rooms, kind};
    if constexpr (kNamesRoom) {
      method.room = [](const Message& request) -> std::string_view {
        return static_cast<const Request&>(request).room();
      };
    }
    return methods_.emplace(&rpc::method_of(*Request::descriptor()), std::move(method)).first->second;
  }

  std::map<const MethodDescriptor*, Method> methods_;
};

void add_room_methods(MethodTable& table);
void add_session_methods(MethodTable& table);
void add_net_methods(MethodTable& table);
void add_moderation_methods(MethodTable& table);
void add_admin_methods(MethodTable& table);
void add_streams(MethodTable& table);

}  // namespace wilco::control
