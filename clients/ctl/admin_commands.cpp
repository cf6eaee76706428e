#include <fmt/core.h>

#include <thread>

#include "clients/ctl/format.h"
#include "clients/ctl/tables.h"
#include "clients/ctl/tool.h"
#include "libs/config/files.h"
#include "libs/config/flags.h"

namespace wilco::ctl {
namespace {

void print_keys(const v1::ListKeysResponse& list) {
  Table table({"KEY", "ROLE", "ROOMS", "CREATED", "STATE"});
  for (const v1::Key& key : list.keys()) {
    table.add({key.id(), short_name(v1::Role_Name(key.role()), "ROLE_"), key.room_prefix() + "*",
               utc(key.create_time()), key.revoked() ? "revoked" : "active"});
  }
  table.print();
}

Status create_key(Tool& tool, const v1::CreateKeyRequest& request, const std::string& file) {
  std::error_code ignored;
  if (std::filesystem::exists(file, ignored)) {
    return Error{ErrorCode::kAlreadyExists, file + " exists already, and may hold another key's only copy"};
  }
  v1::CreateKeyResponse response;
  WILCO_TRY(tool.call(request, response));
  config::Credentials credentials = (*tool.client())->credentials();
  credentials.key = response.secret();
  const std::string yaml = config::to_yaml(credentials);
  Status written = file.empty() ? Status() : config::write_private_file(file, yaml);
  // The secret cannot be had again, so it is printed if it could not be written.
  const bool in_file = !file.empty() && written.ok();
  if (in_file) response.clear_secret();
  tool.show(response, [&] { in_file ? Tool::say("wrote " + file) : fmt::print("{}", yaml); });
  if (written.ok()) return {};
  return invalid_argument(written.error().message + "; the key was created, and is printed above");
}

void add_key_group(CLI::App& app, Tool& tool) {
  CLI::App& group = *app.add_subcommand("key", "Who may call control")->require_subcommand(1);
  tool.command(group, "list", "List keys",
               [&tool] { return tool.show_list(v1::ListKeysRequest(), print_keys); });

  const auto create = std::make_shared<v1::CreateKeyRequest>();
  const auto file = std::make_shared<std::string>();
  create->set_request_id(rpc::new_request_id());
  v1::Key* key = create->mutable_key();
  CLI::App& command = tool.command(group, "create", "Create a key and print its credentials file",
                                   [=, &tool] { return create_key(tool, *create, *file); });
  add_text(command, "ID", key->mutable_id(), "Names the key in the audit log")->required();
  add_choice(command, "--role", *v1::Role_descriptor(), "ROLE_", "What it may do", [key](int role) {
    key->set_role(static_cast<v1::Role>(role));
  })->required();
  add_text(command, "--prefix", key->mutable_room_prefix(),
           "Hold a game or viewer key to rooms that start with this");
  command.add_option("--out", *file, "Write the credentials here, with mode 0600")->type_name("FILE");

  const auto revoke = std::make_shared<v1::RevokeKeyRequest>();
  add_text(tool.command(group, "revoke", "Revoke a key and end its streams",
                        [revoke, &tool] {
                          return tool.tell<v1::RevokeKeyResponse>(*revoke, "revoked " + revoke->id());
                        }),
           "ID", revoke->mutable_id(), "The key's id")
      ->required();
}

void add_rotate_group(CLI::App& app, Tool& tool) {
  CLI::App& group =
      *app.add_subcommand("rotate", "Replace secrets, with nobody dropped")->require_subcommand(1);
  tool.command(group, "secret", "Use a new cluster secret for new tokens", [&tool] {
    return tool.ask<v1::RotateSecretResponse>(v1::RotateSecretRequest(), [](const auto& response) {
      Tool::say(fmt::format("new tokens use secret {}", response.secret_id()));
    });
  });
  tool.command(group, "certificate", "Give the leading replica a new TLS certificate", [&tool] {
    return tool.ask<v1::RotateCertificateResponse>(v1::RotateCertificateRequest(), [](const auto& response) {
      Tool::say("the new certificate is good until " + utc(response.expire_time()));
    });
  });
}

// Why a drain is not getting on, if the list shows a cause.
std::string obstacle_to_drain(const v1::ListRelaysResponse& list) {
  std::string obstacle = "; no other relay can take them";
  for (const v1::Relay& relay : list.relays()) {
    for (const v1::Worker& worker : relay.workers()) {
      if (!relay.up() || relay.draining() || worker.full() || worker.stalled()) continue;
      if (worker.reachability() == v1::REACHABILITY_UNSPECIFIED ||
          worker.reachability() == v1::REACHABILITY_REACHED)
        return "";
      obstacle = "; no player has reached a relay that could take them, such as " + relay.name();
    }
  }
  return obstacle;
}

Status drain(Tool& tool, const v1::DrainRelayRequest& request, Duration wait) {
  v1::DrainRelayResponse response;
  WILCO_TRY(tool.call(request, response));
  v1::Relay& relay = *response.mutable_relay();
  const Time deadline = std::chrono::steady_clock::now() + wait;
  bool has_successor = true;
  std::string obstacle;
  while (!request.cancel() && relay.rooms() > 0 && has_successor &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const auto list = tool.list<v1::ListRelaysResponse>(v1::ListRelaysRequest());
    WILCO_TRY(list);
    // One that is down may only be on its way back to a control that has restarted.
    has_successor =
        std::ranges::any_of(list->relays(), [](const v1::Relay& other) { return !other.draining(); });
    obstacle = obstacle_to_drain(*list);
    const auto found = std::ranges::find(list->relays(), request.name(), &v1::Relay::name);
    if (found == list->relays().end())
      relay.set_rooms(0);
    else if (found->up())
      relay = *found;
  }
  tool.pending = !request.cancel() && relay.rooms() > 0 && wait > Duration::zero();
  tool.show(response, [&] {
    if (request.cancel()) return Tool::say(relay.name() + " takes rooms again");
    if (relay.rooms() == 0) return Tool::say(relay.name() + " is drained");
    Tool::say(
        fmt::format("{} is draining, and still has {} room(s){}", relay.name(), relay.rooms(), obstacle));
  });
  return {};
}

void add_relay_group(CLI::App& app, Tool& tool) {
  CLI::App& group = *app.add_subcommand("relay", "The fleet")->require_subcommand(1);
  tool.command(group, "list", "List relays and their workers",
               [&tool] { return tool.show_list(v1::ListRelaysRequest(), print_relays); });

  const auto request = std::make_shared<v1::DrainRelayRequest>();
  const auto wait = std::make_shared<Duration>(std::chrono::seconds(60));
  CLI::App& command =
      tool.command(group, "drain", "Move a relay's rooms to others, and wait until they have gone",
                   [=, &tool] { return drain(tool, *request, *wait); });
  add_text(command, "NAME", request->mutable_name(), "The relay's name")->required();
  config::add_duration(command, "--wait", *wait, "How long to wait")->default_str("60s");
  command.add_flag_callback("--no-wait", [wait] { *wait = {}; }, "Return at once");
  command.add_flag_callback(
      "--cancel", [request] { request->set_cancel(true); }, "Let the relay take rooms again");
}

Status show_audit(Tool& tool, v1::ListAuditEntriesRequest request, int limit) {
  v1::ListAuditEntriesResponse all;
  do {
    v1::ListAuditEntriesResponse page;
    request.set_page_size(limit - all.entries_size());
    WILCO_TRY(tool.call(request, page));
    all.mutable_entries()->MergeFrom(page.entries());
    request.set_page_token(page.next_page_token());
  } while (all.entries_size() < limit && !request.page_token().empty());
  tool.show(all, [&] {
    Table table({"TIME", "KEY", "ACTION", "ROOM", "DETAIL"});
    for (const v1::AuditEntry& entry : all.entries()) {
      table.add({utc(entry.time()), entry.actor(), entry.action(), entry.room(), entry.detail()});
    }
    table.print();
  });
  return {};
}

}  // namespace

void add_admin_commands(CLI::App& app, Tool& tool) {
  add_relay_group(app, tool);
  add_key_group(app, tool);
  add_rotate_group(app, tool);

  const auto request = std::make_shared<v1::ListAuditEntriesRequest>();
  const auto limit = std::make_shared<int>(50);
  CLI::App& audit = tool.command(app, "audit", "Show who did what, newest first",
                                 [=, &tool] { return show_audit(tool, *request, *limit); });
  add_text(audit, "--room", request->mutable_room(), "Only this room");
  audit.add_option("--limit", *limit, "How many entries")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
}

}  // namespace wilco::ctl
