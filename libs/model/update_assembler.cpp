#include "libs/model/update_assembler.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

namespace wilco::model {
namespace {

std::vector<Session> latest_of(std::vector<Session> sessions, const std::vector<EndedSession>& ended) {
  std::unordered_set<SessionId> settled;
  for (const EndedSession& ending : ended) settled.insert(ending.id);
  std::vector<Session> latest;
  for (Session& session : sessions | std::views::reverse) {
    if (settled.insert(session.id).second) latest.push_back(std::move(session));
  }
  std::ranges::reverse(latest);
  return latest;
}

}  // namespace

void UpdateAssembler::assemble(Feed& feed) {
  for (RoomUpdate& update : feed.rooms) {
    const bool starts_afresh = update.snapshot && !pieces_.empty();
    if (!update.is_piece && !update.follows_pieces && !starts_afresh) continue;
    const auto entry = pieces_.try_emplace({update.room, update.worker}).first;
    std::vector<Session>& sessions = entry->second;
    if (!update.follows_pieces) sessions.clear();
    sessions.append_range(update.sessions | std::views::as_rvalue);
    if (!update.is_piece) update.sessions = latest_of(std::exchange(sessions, {}), update.ended);
    if (sessions.empty()) pieces_.erase(entry);
    update.follows_pieces = false;
  }
  std::erase_if(feed.rooms, [](const RoomUpdate& update) { return update.is_piece; });
}

}  // namespace wilco::model
