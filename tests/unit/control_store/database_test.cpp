#include <dlfcn.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "libs/crypto/random.h"
#include "services/control/store/connection.h"
#include "services/control/store/database.h"
#include "services/control/store/schema.h"

namespace {
int syncs = 0;
}

// SQLite's calls come here on their way to the C library.
extern "C" __attribute__((visibility("default"))) int fdatasync(int fildes) {
  ++syncs;
  return reinterpret_cast<int (*)(int)>(dlsym(RTLD_NEXT, "fdatasync"))(fildes);
}

namespace wilco::control {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAreArray;

const std::string kHostile = "Robert'); DROP TABLE wilco_records;-- :v0 \\ \"Ω\" 隊長";

template <typename T>
std::string failure(const Result<T>& result) {
  return result.ok() ? "none" : result.error().message;
}

// One of each kind, with no field at its default.
std::vector<Record> every_kind() {
  const WallTime time(Duration(1'800'000'000'123'456'789));
  const model::Net net{"n",
                       kHostile,
                       model::NetKind::kPrivate,
                       true,
                       12.5,
                       model::FormationLevel::kPackage,
                       true,
                       7,
                       8,
                       {false, 0.3F, 200, 4000, 1.5F, 0.1F, true},
                       {"ann"}};
  const model::Session session{
      {{1, 2, 3}}, "ann",  "\x1b" + kHostile, "red", "viper", true, {{0.1, -2e10, 3}}, {{"n"}}, -3,
      true,        {"bob"}};
  return {SettingsRecord{false, {net}, {{net}}},
          model::ClusterSecret{4, {9, 8, 7}},
          KeyRecord{"k", Role::kGame, "eu-", "hash", true, "request", time},
          RelayRecord{"a", ~0ULL, "eu", {{{"::1", 7400}}}, true, true},
          RoomRecord{kHostile, "eu", true, false, {{net}}, "request", time},
          FormationRecord{kHostile, {"viper", model::FormationLevel::kElement, "parent", "lead"}, true},
          SessionRecord{kHostile, session, 4, model::Revision{77}, "a:1 b:2", "request", time},
          MembershipRecord{kHostile, "ann", "n", true},
          ExpulsionRecord{kHostile, "bob", {{{4, 5}}, model::CloseReason::kKicked, "why"}, time, true},
          RestrictionRecord{{Sanction::kBan, "", "cat", "eu-"}, time, "why", "k", time}};
}

Batch putting(const std::vector<Record>& records) {
  Batch batch;
  for (const Record& record : records) batch.changes.push_back({record});
  return batch;
}

std::vector<Row> rows_for(const std::vector<Record>& records) {
  std::vector<Row> rows;
  rows.reserve(records.size());
  for (const Record& record : records) rows.push_back({name_of(record), body_of(record)});
  return rows;
}

struct Contents {
  BackupHeader header;
  std::vector<Row> rows;
  std::vector<AuditEntry> audit;
};

std::string format_backup(const Contents& contents) {
  std::string text;
  BackupWriter writer([&](std::string_view line) { text += line; });
  writer.begin(contents.header);
  for (const Row& row : contents.rows) writer.add(row);
  for (const AuditEntry& entry : contents.audit) writer.add(entry);
  writer.end();
  return text;
}

Result<Contents> parse_backup(const std::string& text) {
  std::istringstream input(text);
  auto reader = BackupReader::open(input);
  WILCO_TRY(reader);
  for (Contents contents{reader->header()};;) {
    const auto entry = reader->next();
    WILCO_TRY(entry);
    if (const auto* row = std::get_if<Row>(&*entry)) contents.rows.push_back(*row);
    if (const auto* audited = std::get_if<AuditEntry>(&*entry)) contents.audit.push_back(*audited);
    if (std::holds_alternative<BackupReader::End>(*entry)) return contents;
  }
}

Result<Restored> restore_into(Database& database, const std::string& text, bool overwrite) {
  std::istringstream input(text);
  auto reader = BackupReader::open(input);
  WILCO_TRY(reader);
  return database.restore(*reader, overwrite);
}

const Identity kIdentity{"ca", "key", "seed"};

// Each test has a file, or a PostgreSQL schema, of its own.
class Stored : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string name = "wilco_" + std::to_string(crypto::system_random().next<std::uint64_t>());
    folder = std::filesystem::temp_directory_path() / (name + " x");
    std::filesystem::create_directory(folder);
    url = "sqlite://" + (folder / "wilco.db").string();
    if (on_postgresql()) {
      const char* server = std::getenv("WILCO_TEST_POSTGRES_URL");
      if (server == nullptr)
        GTEST_SKIP() << "POSTGRESQL IS NOT TESTED: set WILCO_TEST_POSTGRES_URL, as scripts/test does";
      Connection(server, false).sql << "CREATE SCHEMA " << name;
      url = server + std::string(std::strchr(server, '?') != nullptr ? "&" : "?") +
            "options=-c%20synchronous_commit%3Doff%20-c%20search_path%3D" + name;
    }
    reopen();
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  static bool on_postgresql() { return GetParam() == "postgresql"; }
  void reopen() {
    database.reset();
    auto opened = Database::open(url);
    ASSERT_EQ(failure(opened), "none");
    database = *std::move(opened);
  }
  std::uint64_t lead() { return database->acquire({"me", "here:1"})->term; }
  // As control begins.
  std::uint64_t found_cluster() {
    EXPECT_EQ(*database->identity(kIdentity), kIdentity);
    return lead();
  }
  std::string backup() {
    std::string text;
    BackupWriter writer([&](std::string_view line) { text += line; });
    EXPECT_EQ(failure(database->back_up(writer)), "none");
    return text;
  }
  Contents dump() { return *parse_backup(backup()); }
  void run_sql(const std::string& statement) { Connection(url, false).sql << statement; }
  std::int64_t number_from(const std::string& query) {
    long long number = 0;
    Connection(url, false).sql << query, soci::into(number);
    return number;
  }

  std::filesystem::path folder;
  std::string url;
  std::unique_ptr<Database> database;
};

TEST_P(Stored, EveryKindOfRecordComesBackAsItWent) {
  ASSERT_EQ(failure(database->commit(lead(), putting(every_kind()))), "none");
  reopen();
  const auto state = database->load();
  ASSERT_EQ(failure(state), "none");
  const Room& room = state->rooms.at(kHostile);
  EXPECT_EQ(room.sessions.at("ann").session, std::get<SessionRecord>(every_kind()[6]).session);
  EXPECT_EQ(state->settings.nets, std::get<SettingsRecord>(every_kind()[0]).nets);
  EXPECT_EQ(rows_for({state->settings, state->secrets.at(4), state->keys.at("k"), state->relays.at("a"),
                      room.record, room.formations.at("viper"), room.sessions.at("ann"),
                      room.memberships.begin()->second, room.expulsions.at("bob"),
                      state->restrictions.begin()->second}),
            rows_for(every_kind()));
}

TEST_P(Stored, TheLastChangeOfALargeBatchWins) {
  Batch batch;
  for (int i = 0; i < 750; ++i)
    batch.changes.push_back({RoomRecord{std::to_string(i % 250), std::to_string(i)}});
  const std::uint64_t term = found_cluster();
  ASSERT_TRUE(database->commit(term, batch).ok());
  EXPECT_EQ(database->load()->rooms.at("249").record.region, "749");
  for (Change& change : batch.changes) change.erased = true;
  batch.changes.push_back({RoomRecord{"7"}});
  ASSERT_TRUE(database->commit(term, batch).ok());
  EXPECT_THAT(dump().rows, UnorderedElementsAreArray(rows_for({RoomRecord{"7"}})));
}

TEST_P(Stored, EachCommitIsSynced) {
  if (on_postgresql()) {
    std::string setting;
    Connection(url, false).sql << "SHOW synchronous_commit", soci::into(setting);
    EXPECT_EQ(setting, "on") << "the URL turns it off, and control must turn it back on";
    return;
  }
  const std::uint64_t term = lead();
  for (int i = 0; i < 5; ++i) {
    const int before = syncs;
    ASSERT_TRUE(database->commit(term, putting({RoomRecord{std::to_string(i)}})).ok());
    EXPECT_GT(syncs, before);
  }
}

TEST_P(Stored, AnEndedTermWritesNothing) {
  const std::uint64_t old_term = found_cluster();
  EXPECT_EQ(database->acquire({"me", "here:1"}, 40)->term, 41);
  Batch batch = putting({RoomRecord{"r"}});
  batch.audit.push_back({.actor = "admin"});
  EXPECT_THAT(failure(database->commit(old_term, batch)), HasSubstr("another replica"));
  EXPECT_THAT(dump().rows, IsEmpty());
  EXPECT_THAT(*database->audit("", 100, 10), IsEmpty());
}

TEST_P(Stored, OnlyOneLeads) {
  const std::uint64_t term = lead();
  const auto rival = Database::open(url);
  if (!on_postgresql()) {
    EXPECT_THAT(failure(rival), HasSubstr("in use by another wilco-control"));
    return;
  }
  Connection(url, false).sql << "UPDATE wilco_lease SET expires_ms = expires_ms + 600000";
  const Lease lost = *(*rival)->acquire({"rival", "there:1"});
  EXPECT_FALSE(lost.won);
  EXPECT_EQ(lost.address, "here:1");
  EXPECT_THAT(failure(restore_into(**rival, format_backup({}), true)), HasSubstr("stop every replica"));
  ASSERT_TRUE(database->release(term).ok());
  EXPECT_EQ((*rival)->acquire({"rival", "there:1"})->term, term + 1);
  EXPECT_THAT(*database->meet_replicas("here:1"), IsEmpty());
  EXPECT_THAT(*(*rival)->meet_replicas("there:1"), ElementsAre("here:1"));
}

TEST_P(Stored, TheFirstIdentityStays) {
  const Identity first{"certificate\n", "key\n", "seed"};
  EXPECT_EQ(*database->identity(first), first);
  EXPECT_EQ(*database->identity({"a", "b", "c"}), first);
}

TEST_P(Stored, TheAuditLogPagesNewestFirst) {
  const std::vector<AuditEntry> entries{{1, WallTime(Duration(5)), "admin", "A", "", ""},
                                        {2, WallTime(Duration(6)), "game", "B", kHostile, kHostile},
                                        {3, WallTime(Duration(7)), "game", "C", "r", "{}"}};
  ASSERT_TRUE(database->commit(lead(), {.audit = entries}).ok());
  EXPECT_THAT(*database->audit("", 100, 2), ElementsAre(entries[2], entries[1]));
  EXPECT_THAT(*database->audit("", 2, 2), ElementsAre(entries[0]));
  EXPECT_THAT(*database->audit(kHostile, 100, 2), ElementsAre(entries[1]));
}

TEST_P(Stored, AMigrationIsAllOrNothingAndANewerSchemaIsRefused) {
  ASSERT_TRUE(database->commit(lead(), putting({RoomRecord{"r"}})).ok());
  std::vector<Migration> steps(migrations().begin(), migrations().end());
  steps.push_back({"ALTER TABLE wilco_records ADD COLUMN extra TEXT", "THIS IS NOT SQL"});
  const auto run = [&] {
    Connection connection(url, false);
    migrate(connection, steps);
  };
  EXPECT_ANY_THROW(run());
  reopen();
  steps.back().pop_back();
  run();
  run();
  EXPECT_EQ(database->load()->rooms.size(), 1);
  database.reset();
  EXPECT_THAT(failure(Database::open(url)), HasSubstr("run a newer one"));
}

// The file pins the first released format, of backups and of records alike.
TEST_P(Stored, AFirstVersionBackupRestoresAndRaisesTheTerm) {
  std::ifstream file(TEST_FOLDER "/version-1.backup");
  const std::string text(std::istreambuf_iterator<char>(file), {});
  const auto contents = parse_backup(text);
  ASSERT_EQ(failure(contents), "none");
  ASSERT_EQ(failure(restore_into(*database, text, false)), "none");
  EXPECT_THAT(failure(restore_into(*database, text, false)), HasSubstr("--overwrite"));
  EXPECT_GT(lead(), contents->header.term + 1000);
  const Contents dumped = dump();
  EXPECT_EQ(dumped.header.identity, contents->header.identity);
  EXPECT_EQ(dumped.audit, contents->audit);
  EXPECT_EQ(database->load()->rooms.at(kHostile).sessions.at("ann").session,
            std::get<SessionRecord>(every_kind()[6]).session);
  std::vector<Record> records;
  records.reserve(dumped.rows.size());
  for (const Row& row : dumped.rows) records.push_back(*record_from(row));
  EXPECT_THAT(rows_for(records), UnorderedElementsAreArray(rows_for(every_kind())));
}

TEST_P(Stored, AFirstVersionDatabaseOpensWholeAndKeepsItsVersion) {
  Batch batch = putting(every_kind());
  batch.audit = {{.detail = "12345"}};
  ASSERT_TRUE(database->commit(found_cluster(), batch).ok());
  database.reset();
  run_sql("DROP TABLE wilco_extra_records");
  run_sql("DROP TABLE wilco_progress");
  database = *Database::open_shared(url);
  EXPECT_THAT(dump().rows, UnorderedElementsAreArray(rows_for(every_kind())));
  reopen();
  EXPECT_EQ(database->load()->sessions.size(), 1);
  EXPECT_EQ(number_from("SELECT audit_bytes FROM wilco_progress"), 5);
  EXPECT_EQ(number_from("SELECT MAX(version) FROM wilco_schema"), 1);
}

TEST_P(Stored, LaterKindsOfRecordAreKeptApartAndGoWithTheirRoom) {
  const std::vector<Record> records{RoomRecord{"r"}, DepartureRecord{"r", "ann", "red"},
                                    WriteCountRecord{"r", "server-1", 7}};
  ASSERT_TRUE(database->commit(found_cluster(), putting(records)).ok());
  EXPECT_EQ(number_from("SELECT COUNT(*) FROM wilco_records"), 1) << "0.2.0 would refuse the others";
  EXPECT_THAT(dump().rows, UnorderedElementsAreArray(rows_for(records)));
  EXPECT_EQ(database->load()->rooms.at("r").write_counts.at("server-1").count, 7);

  run_sql("DELETE FROM wilco_records");
  EXPECT_EQ(failure(database->load()), "none");
  EXPECT_THAT(dump().rows, IsEmpty());
  run_sql("INSERT INTO wilco_records VALUES ('novelty', '{}')");
  EXPECT_THAT(failure(database->load()), HasSubstr("\"novelty\" is damaged"));
}

TEST_P(Stored, ADatabaseThatHasNotComeOfTheKnownOneTakesNoWrite) {
  const std::uint64_t term = found_cluster();
  ASSERT_TRUE(database->commit(term, putting({RoomRecord{"r"}})).ok());
  ASSERT_TRUE(database->verify().ok());
  const Lineage known = database->lineage();
  EXPECT_EQ(parse_lineage(format_lineage(known)), known);
  const auto expect_refused = [&](const char* change, const char* cause, const char* undo) {
    run_sql(change);
    EXPECT_THAT(failure(database->commit(term, putting({RoomRecord{"late"}}))), HasSubstr(cause));
    database.reset();
    EXPECT_THAT(failure(Database::open(url, known)), HasSubstr(cause));
    run_sql(undo);
    auto opened = Database::open(url, known);
    ASSERT_EQ(failure(opened), "none");
    database = *std::move(opened);
  };
  expect_refused("UPDATE wilco_progress SET commits = 0", "rolled back",
                 "UPDATE wilco_progress SET commits = 1");
  expect_refused("UPDATE wilco_lease SET term = 0", "rolled back", "UPDATE wilco_lease SET term = 1");
  expect_refused("UPDATE wilco_identity SET ca_certificate = 'x'", "another cluster's",
                 "UPDATE wilco_identity SET ca_certificate = 'ca'");
  expect_refused("DELETE FROM wilco_records", "emptied",
                 "INSERT INTO wilco_records VALUES ('settings\t', '{}')");
  EXPECT_THAT(database->load()->rooms, IsEmpty());
}

TEST_P(Stored, ARestoreKeepsLaterModerationAndKeys) {
  const auto at = [](int seconds) { return WallTime(std::chrono::seconds(seconds)); };
  const RestrictionKey ban{Sanction::kBan, "r", "eve"};
  const RestrictionKey mute{Sanction::kMute, "", "eve"};
  const std::uint64_t term = found_cluster();
  ASSERT_TRUE(database
                  ->commit(term, putting({RoomRecord{"r"}, RestrictionRecord{ban, at(50), "", "", at(1)},
                                          KeyRecord{.id = "revoked", .hash = "a"},
                                          KeyRecord{.id = "replaced", .hash = "b"}}))
                  .ok());
  const std::string old = backup();
  Batch later =
      putting({RoomRecord{"new"}, RestrictionRecord{ban, kForever, "", "", at(2)}, RestrictionRecord{mute},
               ExpulsionRecord{"r", "mal", {.reason = model::CloseReason::kKicked}, at(3), false},
               KeyRecord{.id = "revoked", .hash = "a", .revoked = true},
               KeyRecord{.id = "replaced", .hash = "c", .created = at(2)}, model::ClusterSecret{2}});
  later.audit = {{.action = "BanPlayer"}};
  ASSERT_TRUE(database->commit(term, later).ok());
  ASSERT_TRUE(database->release(term).ok());
  const Lineage known = database->lineage();

  EXPECT_EQ(failure(restore_into(*database, old.substr(0, old.rfind('{')), true)), "it is cut short");
  EXPECT_TRUE(database->load()->rooms.contains("new"));
  const auto restored = restore_into(*database, old, true);
  ASSERT_EQ(failure(restored), "none");
  EXPECT_EQ(restored->restrictions_kept, 3);
  EXPECT_EQ(restored->keys_kept, 2);
  EXPECT_EQ(failure(check_descent(database->lineage(), known)), "none");
  const auto state = database->load();
  EXPECT_FALSE(state->rooms.contains("new"));
  EXPECT_EQ(state->restrictions.at(ban).until, kForever);
  EXPECT_TRUE(state->restrictions.contains(mute));
  EXPECT_TRUE(state->restrictions.contains({Sanction::kKick, "r", "mal"}));
  EXPECT_TRUE(state->keys.at("revoked").revoked);
  EXPECT_EQ(state->keys.at("replaced").hash, "c");
  EXPECT_TRUE(state->secrets.contains(2));
  EXPECT_EQ(dump().audit.size(), 1);
}

TEST_P(Stored, TheAuditLogDropsItsOldestPastEitherBound) {
  const std::uint64_t term = found_cluster();
  const std::vector<AuditEntry> ten(10, {.detail = std::string(1000, 'x')});
  ASSERT_TRUE(database->commit(term, {.audit = ten}).ok());
  run_sql("UPDATE wilco_progress SET audit_bytes = " + std::to_string(kAuditBytesKept - 7000));
  ASSERT_TRUE(database->commit(term, {.audit = ten}).ok());
  EXPECT_EQ(dump().audit.front().id, 4);

  run_sql("UPDATE wilco_audit SET id = " + std::to_string(kAuditEntriesKept) + " WHERE id = 20");
  ASSERT_TRUE(database->commit(term, {.audit = ten}).ok());
  EXPECT_EQ(dump().audit.front().id, 11);
}

INSTANTIATE_TEST_SUITE_P(On, Stored, ::testing::Values("sqlite", "postgresql"),
                         [](const auto& named) { return named.param; });

TEST(Backups, DamageIsRefused) {
  const std::string good =
      format_backup({{3, kIdentity}, rows_for(every_kind()), {{1, {}, "admin", "A", "r", "{}"}}});
  const auto parsed = [](const std::string& text) { return failure(parse_backup(text)); };
  EXPECT_EQ(parsed(good), "none");
  EXPECT_EQ(parsed(good.substr(0, good.rfind("{\"checksum"))), "it is cut short");
  EXPECT_EQ(parsed(std::string(good).replace(good.find("viper"), 1, "w")), "its checksum does not match");
  std::string edited = "\xEF\xBB\xBF";
  for (const char c : good) edited += c == '\n' ? "\r\n\r\n" : std::string{c};
  EXPECT_EQ(parsed(edited), "none");
  EXPECT_EQ(parsed(good.substr(0, good.size() - 1)), "none");
  for (std::size_t size = 4000; size < 4200; ++size)
    EXPECT_EQ(parsed(format_backup({.rows = {{"long", std::string(size, 'x')}}})), "none") << size;
  EXPECT_EQ(parsed("nets: []\n"), "line 1 is cut short, damaged or not from a backup");
}

TEST(Rows, ADamagedOrOrphanedOneIsNamed) {
  EXPECT_THAT(failure(state_from({{"room\tr", "{\"name\":7}"}})), HasSubstr("is damaged"));
  EXPECT_THAT(failure(state_from(rows_for({MembershipRecord{"r", "ann", "n"}}))), HasSubstr("membership"));
}

TEST(Urls, APasswordIsNeverQuoted) {
  for (const char* url : {"postgresql://u:hunter2@[bad/x", "postgresql://u:hunter2@/x?host=/nonexistent",
                          "postgresql://u:p@hunter2@h:1/x?hostaddr=127.0.0.1",
                          "postgresql://u:hunter2/p@h/x?host=/nonexistent", "mysql://u:hunter2@h/x"}) {
    EXPECT_THAT(failure(Database::open(url)),
                ::testing::AllOf(HasSubstr("database"), ::testing::Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace wilco::control
