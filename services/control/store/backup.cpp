#include "services/control/store/backup.h"

#include <fmt/core.h>

#include <istream>
#include <nlohmann/json.hpp>

#include "libs/crypto/base64.h"
#include "libs/crypto/hash.h"

namespace wilco::control {
namespace {

constexpr int kBackupVersion = 1;

// Over lines without their ends, so that a copy which changed those still restores.
class LineChecksum {
 public:
  void add(std::string_view line) { digest_ = crypto::sha256({digest_, as_bytes(line)}); }
  std::string text() const { return crypto::to_base64url(digest_); }

 private:
  crypto::Digest digest_{};
};

Status read_header(const nlohmann::json& line, Contents& contents) {
  if (line.at("wilco_backup") != kBackupVersion)
    return invalid_argument("it was made by a later version of Wilco");
  contents.term = line.at("term");
  contents.identity = {line.at("ca_certificate"), line.at("ca_key"), line.at("key_seed")};
  return {};
}

void read_entry(const nlohmann::json& line, Contents& contents) {
  if (line.contains("record")) return contents.rows.push_back({line.at("record"), line.at("body")});
  contents.audit.push_back({line.at("audit"), WallTime(Duration(line.at("time_ns").get<std::int64_t>())),
                            line.at("actor"), line.at("action"), line.at("room"), line.at("detail")});
}

}  // namespace

std::string format_backup(const Contents& contents) {
  std::string text;
  LineChecksum checksum;
  const auto add = [&](const nlohmann::json& object) {
    const std::string line = object.dump();
    checksum.add(line);
    text.append(line).push_back('\n');
  };
  const Identity& identity = contents.identity;
  add({{"wilco_backup", kBackupVersion},
       {"term", contents.term},
       {"ca_certificate", identity.ca_certificate},
       {"ca_key", identity.ca_key},
       {"key_seed", identity.key_seed}});
  for (const Row& row : contents.rows) add({{"record", row.name}, {"body", row.body}});
  for (const AuditEntry& entry : contents.audit) {
    add({{"audit", entry.id},
         {"time_ns", entry.time.time_since_epoch().count()},
         {"actor", entry.actor},
         {"action", entry.action},
         {"room", entry.room},
         {"detail", entry.detail}});
  }
  add({{"checksum", checksum.text()}});
  return text;
}

Result<Contents> parse_backup(std::istream& input) {
  Contents contents;
  LineChecksum checksum;
  std::size_t number = 1;
  try {
    for (std::string text; std::getline(input, text); checksum.add(text), ++number) {
      if (text.ends_with('\r')) text.pop_back();
      const nlohmann::json line = nlohmann::json::parse(text);
      if (number == 1) {
        WILCO_TRY(read_header(line, contents));
      } else if (!line.contains("checksum")) {
        read_entry(line, contents);
      } else if (line.at("checksum") != checksum.text()) {
        return invalid_argument("its checksum does not match");
      } else {
        WILCO_TRY(state_from(contents.rows));
        return contents;
      }
    }
  } catch (const nlohmann::json::exception&) {  // Its message could quote a secret.
    return invalid_argument(fmt::format("line {} is cut short, damaged or not from a backup", number));
  }
  return invalid_argument("it is cut short");
}

}  // namespace wilco::control
