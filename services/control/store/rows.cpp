#include "services/control/store/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "libs/model/text.h"
#include "services/control/store/record_json.h"

namespace wilco::control {
namespace {

// In the order of Record's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<Record>> kKinds{
    "settings", "secret",     "key",       "relay",       "room",      "formation",
    "session",  "membership", "expulsion", "restriction", "departure", "write_count"};

std::string ids_of(const SettingsRecord& /*record*/) { return {}; }
std::string ids_of(const model::ClusterSecret& record) { return std::to_string(record.id); }
std::string ids_of(const KeyRecord& record) { return record.id; }
std::string ids_of(const RelayRecord& record) { return record.name; }
std::string ids_of(const RoomRecord& record) { return record.name; }
std::string ids_of(const FormationRecord& record) { return record.room + '\t' + record.formation.id; }
std::string ids_of(const SessionRecord& record) { return record.room + '\t' + record.session.player; }
std::string ids_of(const MembershipRecord& record) {
  return record.room + '\t' + record.player + '\t' + record.net;
}
std::string ids_of(const ExpulsionRecord& record) { return record.room + '\t' + record.player; }
std::string ids_of(const DepartureRecord& record) { return record.room + '\t' + record.player; }
std::string ids_of(const WriteCountRecord& record) { return record.room + '\t' + record.caller_id; }
std::string ids_of(const RestrictionRecord& record) {
  const RestrictionKey& key = record.key;
  return fmt::format("{}\t{}\t{}\t{}", static_cast<int>(key.sanction), key.room, key.player, key.room_prefix);
}

template <std::size_t Index = 0>
Record blank_record(std::size_t kind) {
  if constexpr (Index + 1 < std::variant_size_v<Record>) {
    if (kind != Index) return blank_record<Index + 1>(kind);
  }
  return Record(std::in_place_index<Index>);
}

// What the core takes for granted of its records.
bool is_consistent(const State& state, const Record& record) {
  if (const auto* session = std::get_if<SessionRecord>(&record)) {
    const auto is_known = [](const Override& set) { return set.field < room::kSessionFieldCount; };
    return state.secrets.contains(session->secret_id) && !state.sessions.contains(session->session.id) &&
           std::ranges::all_of(session->overrides, is_known);
  }
  const auto* relay = std::get_if<RelayRecord>(&record);
  return relay == nullptr || !relay->workers.empty();
}

bool load_row(State& state, std::size_t kind, const Row& row) {
  try {
    Record record = blank_record(kind);
    const nlohmann::json json = nlohmann::json::parse(row.body);
    std::visit([&](auto& value) { stored::JsonReader::read(json, value); }, record);
    if (name_of(record) != row.name || !is_consistent(state, record)) return false;
    state.load(std::move(record));
    return true;
  } catch (const std::exception&) {  // Its message could quote a secret.
    return false;
  }
}

}  // namespace

std::string name_of(const Record& record) {
  return fmt::format("{}\t{}", kKinds.at(record.index()),
                     std::visit([](const auto& value) { return ids_of(value); }, record));
}

std::string body_of(const Record& record) {
  return std::visit([](auto copy) { return stored::JsonWriter::write(copy).dump(); }, record);
}

Result<State> state_from(std::vector<Row> rows) {
  const auto damaged = [](const Row& row) {
    return Error{ErrorCode::kInternal,
                 fmt::format("the stored record {} is damaged", model::quoted(row.name))};
  };
  std::array<std::vector<Row*>, kKinds.size()> by_kind;
  for (Row& row : rows) {
    const auto* kind = std::ranges::find(kKinds, std::string_view(row.name).substr(0, row.name.find('\t')));
    if (kind == kKinds.end()) return damaged(row);
    by_kind.at(kind - kKinds.begin()).push_back(&row);
  }
  State state;
  for (std::size_t kind = 0; kind < kKinds.size(); ++kind) {
    for (Row* row : by_kind.at(kind)) {
      if (!load_row(state, kind, *row)) return damaged(*row);
    }
  }
  return state;
}

}  // namespace wilco::control
