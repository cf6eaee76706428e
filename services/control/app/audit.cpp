#include "services/control/app/audit.h"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>

#include <charconv>

#include "libs/model/text.h"
#include "libs/rpc/convert.h"
#include "libs/telemetry/log.h"
#include "services/control/app/paging.h"
#include "wilco/v1/admin.pb.h"

namespace wilco::control {
namespace {

constexpr std::size_t kLargestAuditedRequest = 16 << 10;

// `entries` has one more than the page if there is a next.
void reply_with_entries(Call& call, const Result<std::vector<AuditEntry>>& entries, std::size_t page_size) {
  if (!entries.ok()) return call.fail(entries.error());
  v1::ListAuditEntriesResponse response;
  for (const AuditEntry& entry : std::span(*entries).first(std::min(page_size, entries->size()))) {
    v1::AuditEntry& out = *response.add_entries();
    rpc::to_proto(entry.time, *out.mutable_time());
    out.set_actor(entry.actor);
    out.set_action(entry.action);
    out.set_room(entry.room);
    out.set_detail(entry.detail);
  }
  if (entries->size() > page_size)
    response.set_next_page_token(page_token(std::to_string(entries->back().id + 1)));
  call.reply(response);
}

Status ask_for_entries(const CallPtr& call, const v1::ListAuditEntriesRequest& request, CompletionLoop& loop,
                       Store& store) {
  constexpr std::size_t kMostEntries = 200;  // Of 16 KiB each, within gRPC's usual limit on a response.
  const auto page = page_of(request);
  WILCO_TRY(page);
  if (!request.room().empty()) WILCO_TRY(model::validate_id("room", request.room()));
  std::int64_t before = std::numeric_limits<std::int64_t>::max();
  const std::string& from = page->from;
  if (!from.empty() && std::from_chars(from.data(), from.data() + from.size(), before).ec != std::errc{}) {
    return invalid_argument("page_token is not one that this method gave");
  }
  const std::size_t size = std::min(page->size, kMostEntries);
  store.read_audit(
      request.room(), before, size + 1, [call, size, &loop](Result<std::vector<AuditEntry>> entries) {
        loop.post([call, size, entries = std::move(entries)] { reply_with_entries(*call, entries, size); });
      });
  return {};
}

}  // namespace

std::string audit_detail(const Message& message) {
  const std::size_t size = message.ByteSizeLong();
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string json;
  if (size <= kLargestAuditedRequest &&
      google::protobuf::util::MessageToJsonString(message, &json, options).ok() &&
      json.size() <= kLargestAuditedRequest) {
    return json;
  }
  return fmt::format(R"({{"request_bytes":{}}})", size);
}

void log_audit_entry(const AuditEntry& entry) {
  telemetry::log_record(
      "audit",
      {{"actor", entry.actor}, {"action", entry.action}, {"room", entry.room}, {"detail", entry.detail}});
}

void serve_audit_entries(const CallPtr& call, CompletionLoop& loop, Store& store) {
  call->read_one<v1::ListAuditEntriesRequest>([call, &loop, &store](const auto& request) {
    const Status asked = ask_for_entries(call, request, loop, store);
    if (!asked.ok()) call->fail(asked.error());
  });
}

}  // namespace wilco::control
