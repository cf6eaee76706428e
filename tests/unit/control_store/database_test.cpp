#include <dlfcn.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "libs/crypto/random.h"
#include "services/control/store/backup.h"
#include "services/control/store/connection.h"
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

  std::filesystem::path folder;
  std::string url;
  std::unique_ptr<Database> database;
};

TEST_P(Stored, EveryKindOfRecordComesBackAsItWent) {
  ASSERT_EQ(failure(database->commit(lead(), putting(every_kind()))), "none");
  reopen();
  const auto state = state_from(*database->load());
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
  const std::uint64_t term = lead();
  ASSERT_TRUE(database->commit(term, batch).ok());
  EXPECT_EQ(state_from(*database->load())->rooms.at("249").record.region, "749");
  for (Change& change : batch.changes) change.erased = true;
  batch.changes.push_back({RoomRecord{"7"}});
  ASSERT_TRUE(database->commit(term, batch).ok());
  EXPECT_THAT(*database->load(), UnorderedElementsAreArray(rows_for({RoomRecord{"7"}})));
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
  const std::uint64_t old_term = lead();
  EXPECT_EQ(database->acquire({"me", "here:1"}, 40)->term, 41);
  Batch batch = putting({RoomRecord{"r"}});
  batch.audit.push_back({.actor = "admin"});
  EXPECT_THAT(failure(database->commit(old_term, batch)), HasSubstr("another replica"));
  EXPECT_THAT(*database->load(), IsEmpty());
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
  EXPECT_THAT(failure((*rival)->restore({}, true)), HasSubstr("stop every replica"));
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
  EXPECT_EQ(database->load()->size(), 1);
  database.reset();
  EXPECT_THAT(failure(Database::open(url)), HasSubstr("run a newer one"));
}

// The file pins the first released format, of backups and of records alike.
TEST_P(Stored, AFirstVersionBackupRestoresAndRaisesTheTerm) {
  std::ifstream file(TEST_FOLDER "/version-1.backup");
  const auto contents = parse_backup(file);
  ASSERT_EQ(failure(contents), "none");
  ASSERT_EQ(failure(database->restore(*contents, false)), "none");
  EXPECT_THAT(failure(database->restore(*contents, false)), HasSubstr("--overwrite"));
  EXPECT_GT(lead(), contents->term + 1000);
  const Contents dumped = *database->dump();
  EXPECT_EQ(dumped.identity, contents->identity);
  EXPECT_EQ(dumped.audit, contents->audit);
  EXPECT_EQ(state_from(dumped.rows)->rooms.at(kHostile).sessions.at("ann").session,
            std::get<SessionRecord>(every_kind()[6]).session);
  EXPECT_THAT(dumped.rows, UnorderedElementsAreArray(rows_for(every_kind())));
}

INSTANTIATE_TEST_SUITE_P(On, Stored, ::testing::Values("sqlite", "postgresql"),
                         [](const auto& named) { return named.param; });

TEST(Backups, DamageIsRefused) {
  const std::string good =
      format_backup({3, {"ca", "key", "seed"}, rows_for(every_kind()), {{1, {}, "admin", "A", "r", "{}"}}});
  const auto parsed = [](const std::string& text) {
    std::istringstream input(text);
    return failure(parse_backup(input));
  };
  EXPECT_EQ(parsed(good), "none");
  EXPECT_EQ(parsed(good.substr(0, good.rfind("{\"checksum"))), "it is cut short");
  EXPECT_EQ(parsed(std::string(good).replace(good.find("viper"), 1, "w")), "its checksum does not match");
  EXPECT_EQ(parsed("nets: []\n"), "line 1 is cut short, damaged or not from a backup");
}

TEST(Rows, ADamagedOrOrphanedOneIsNamed) {
  EXPECT_THAT(failure(state_from({{"room\tr", "{\"name\":7}"}})), HasSubstr("is damaged"));
  EXPECT_THAT(failure(state_from(rows_for({MembershipRecord{"r", "ann", "n"}}))), HasSubstr("membership"));
}

TEST(Urls, APasswordIsNeverQuoted) {
  for (const char* url : {"postgresql://u:hunter2@[bad/x", "postgresql://u:hunter2@/x?host=/nonexistent",
                          "mysql://u:hunter2@h/x"}) {
    EXPECT_THAT(failure(Database::open(url)),
                ::testing::AllOf(HasSubstr("database"), ::testing::Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace wilco::control
