#include "services/control/store/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "libs/model/text.h"
#include "services/control/store/record_json.h"

namespace wilco::control {
namespace {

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

Error damaged_row(const Row& row) {
  return {ErrorCode::kInternal, fmt::format("the stored record {} is damaged", model::quoted(row.name))};
}

}  // namespace

std::string name_of(const Record& record) {
  return fmt::format("{}\t{}", kRecordKinds.at(record.index()),
                     std::visit([](const auto& value) { return ids_of(value); }, record));
}

std::string body_of(const Record& record) {
  return std::visit([](auto copy) { return stored::JsonWriter::write(copy).dump(); }, record);
}

std::size_t kind_of(std::string_view name) {
  return std::ranges::find(kRecordKinds, name.substr(0, name.find('\t'))) - kRecordKinds.begin();
}

std::string_view first_id_of(std::string_view name) {
  name.remove_prefix(name.find('\t') + 1);
  return name.substr(0, name.find('\t'));
}

Result<Record> record_from(const Row& row) {
  try {
    Record record = blank_record(kind_of(row.name));
    const nlohmann::json json = nlohmann::json::parse(row.body);
    std::visit([&](auto& value) { stored::JsonReader::read(json, value); }, record);
    if (name_of(record) != row.name) return damaged_row(row);
    return record;
  } catch (const std::exception&) {  // Its message could quote a secret.
    return damaged_row(row);
  }
}

Status load_row(State& state, const Row& row) {
  auto record = record_from(row);
  WILCO_TRY(record);
  if (!is_consistent(state, *record)) return damaged_row(row);
  try {
    state.load(*std::move(record));
  } catch (const std::out_of_range&) {  // Its room is not there.
    return damaged_row(row);
  }
  return {};
}

Result<State> state_from(std::vector<Row> rows) {
  std::ranges::sort(rows, {}, [](const Row& row) { return kind_of(row.name); });
  State state;
  for (const Row& row : rows) WILCO_TRY(load_row(state, row));
  return state;
}

}  // namespace wilco::control
