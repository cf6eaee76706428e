#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>
#include <set>

#include "clients/ctl/arguments.h"
#include "libs/model/basics.h"
#include "libs/rpc/client.h"
#include "wilco/v1/admin.pb.h"
#include "wilco/v1/game.pb.h"

namespace wilco::ctl {

using Message = google::protobuf::Message;

// What every command shares: the global flags, the connection, and how results are shown.
class Tool {
 public:
  using Action = std::function<Status()>;

  // Adds a command. `action` runs once the whole command line has been read.
  CLI::App& command(CLI::App& parent, const std::string& name, const std::string& help, Action action);
  Status run() { return action_(); }

  Result<rpc::ControlClient*> client();
  Status call(const Message& request, Message& response);

  // Calls, then shows the response: as JSON, or through `print`.
  template <typename Response>
  Status ask(const Message& request, const std::function<void(const Response&)>& print) {
    Response response;
    WILCO_TRY(call(request, response));
    show(response, [&] { print(response); });
    return {};
  }

  // For a write whose response says nothing but how far it has got.
  template <typename Response>
  Status tell(const Message& request, const std::string& done) {
    return ask<Response>(request, [&](const Response& /*response*/) { say(done); });
  }

  // Every page, as one response.
  template <typename Response, typename Request>
  Result<Response> list(Request request) {
    Response all;
    request.set_page_size(kLargestPage);
    do {
      Response page;
      WILCO_TRY(call(request, page));
      request.set_page_token(page.next_page_token());
      page.clear_next_page_token();
      all.MergeFrom(page);
    } while (!request.page_token().empty());
    return all;
  }

  template <typename Response, typename Request>
  Status show_list(const Request& request, void (*print)(const Response&)) {
    const auto all = list<Response>(request);
    WILCO_TRY(all);
    show(*all, [&] { print(*all); });
    return {};
  }

  void show(const Message& response, const std::function<void()>& print) const;
  static void say(const std::string& line);

  bool json() const { return output == "json"; }

  std::string credentials_file;
  std::string output = "table";
  Duration timeout = std::chrono::seconds(10);
  bool pending = false;  // A write is stored, but not yet known to hold everywhere.

 private:
  static constexpr int kLargestPage = 2000;

  Action action_;
  std::optional<rpc::ControlClient> client_;
};

// An empty room: those of the default nets.
Result<std::set<std::string>> net_ids(Tool& tool, const std::string& room);

void add_session_commands(CLI::App& app, Tool& tool);
void add_room_commands(CLI::App& app, Tool& tool);
void add_net_commands(CLI::App& app, Tool& tool);
void add_moderation_commands(CLI::App& app, Tool& tool);
void add_admin_commands(CLI::App& app, Tool& tool);
void add_watch_commands(CLI::App& app, Tool& tool);
void add_config_commands(CLI::App& app, Tool& tool);

}  // namespace wilco::ctl
