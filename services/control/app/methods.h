#pragma once

// The table of the API's methods: who may call each, and what it does.

#include "libs/rpc/channel.h"
#include "libs/rpc/convert.h"
#include "services/control/app/call.h"
#include "services/control/core/world.h"

namespace wilco::control {

class Trust;

enum class Access : std::uint8_t {
  kReadRooms,   // Admin, game and viewer keys.
  kWriteRooms,  // Admin and game keys.
  kReadServer,  // Admin keys, and viewer keys with no prefix.
  kAdmin,
  kRelay,
};

Status authorise(const KeyRecord& key, Access access);
// An empty room passes: a method that allows one must hold its answer to the key's prefix.
Status authorise_room(const KeyRecord& key, const std::string& room);

// What a handler works with. The key has been checked, against the request's `room` too.
struct Scope {
  World& world;
  const KeyRecord& key;
  const Trust& trust;
  const std::string& address;  // This replica's.
  bool database_available = true;
  std::vector<const Message*> audited;  // Parts of the request for the audit log.
};

struct Method {
  enum class Kind : std::uint8_t {
    kRead,
    kWrite,
    kAuditedWrite,
    kOwnHandling,  // Streams, and what the database must answer: the leader knows these by name.
  };

  Access access = Access::kAdmin;
  Kind kind = Kind::kOwnHandling;
  std::function<Status(Scope&, const Message& request, Message& response)> run;
};

class MethodTable {
 public:
  MethodTable();

  const Method& at(const MethodDescriptor& method) const { return methods_.at(&method); }

  template <typename Request, typename Response>
  void add(Access access, Method::Kind kind, Status (*handler)(Scope&, const Request&, Response&)) {
    methods_[&rpc::method_of(*Request::descriptor())] = {
        access, kind, [handler](Scope& scope, const Message& request, Message& response) {
          return handler(scope, static_cast<const Request&>(request), static_cast<Response&>(response));
        }};
  }

 private:
  std::map<const MethodDescriptor*, Method> methods_;
};

void add_room_methods(MethodTable& table);
void add_session_methods(MethodTable& table);
void add_net_methods(MethodTable& table);
void add_moderation_methods(MethodTable& table);
void add_admin_methods(MethodTable& table);

}  // namespace wilco::control
