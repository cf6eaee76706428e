#include "services/control/store/backup.h"

#include <fmt/core.h>

#include <istream>
#include <nlohmann/json.hpp>

#include "libs/crypto/base64.h"
#include "libs/model/text.h"

namespace wilco::control {
namespace {

// The second differs from the first only in having more kinds of record.
constexpr int kBackupVersion = 2;

constexpr std::size_t kLongestHeader = 1 << 20;
constexpr std::size_t kLongestLine = 256 << 20;

}  // namespace

std::string LineChecksum::text() const { return crypto::to_base64url(digest_); }

void BackupWriter::write(std::string line) {
  checksum_.add(line);
  line.push_back('\n');
  output_(line);
}

void BackupWriter::begin(const BackupHeader& header) {
  write(nlohmann::json{{"wilco_backup", kBackupVersion},
                       {"term", header.term},
                       {"ca_certificate", header.identity.ca_certificate},
                       {"ca_key", header.identity.ca_key},
                       {"key_seed", header.identity.key_seed}}
            .dump());
}

void BackupWriter::add(const Row& row) {
  if (!model::is_utf8(row.name) || !model::is_utf8(row.body))
    throw std::runtime_error(fmt::format("the stored record {} is damaged", model::quoted(row.name)));
  write(nlohmann::json{{"record", row.name}, {"body", row.body}}.dump());
}

void BackupWriter::add(const AuditEntry& entry) {
  write(nlohmann::json{{"audit", entry.id},
                       {"time_ns", entry.time.time_since_epoch().count()},
                       {"actor", entry.actor},
                       {"action", entry.action},
                       {"room", entry.room},
                       {"detail", entry.detail}}
            .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void BackupWriter::end() { write(nlohmann::json{{"checksum", checksum_.text()}}.dump()); }

Error BackupReader::damaged_line() const {
  return invalid_argument(fmt::format("line {} is cut short, damaged or not from a backup", number_));
}

// The next that is not blank. std::getline would read a file with no line ends into memory whole.
Status BackupReader::read_line() {
  const std::size_t longest = line_.empty() ? kLongestHeader : kLongestLine;
  std::array<char, 4096> part{};
  do {
    ++number_;
    line_.clear();
    for (bool more = true; more;) {
      input_->getline(part.data(), part.size());
      if (input_->bad()) return invalid_argument("it cannot be read");
      more = input_->fail() && !input_->eof();
      line_.append(part.data(), static_cast<std::size_t>(input_->gcount()) - (input_->good() ? 1 : 0));
      if (line_.size() > longest) return damaged_line();
      if (more) input_->clear();
    }
    line_ = std::string(model::trimmed(line_));
  } while (line_.empty() && !input_->eof());
  return line_.empty() ? invalid_argument("it is cut short") : Status();
}

Result<BackupReader> BackupReader::open(std::istream& input) {
  BackupReader reader(input);
  WILCO_TRY(reader.read_line());
  try {
    const nlohmann::json line = nlohmann::json::parse(reader.line_);
    if (line.at("wilco_backup").get<int>() > kBackupVersion)
      return invalid_argument("it was made by a later version of Wilco");
    reader.header_ = {line.at("term"), {line.at("ca_certificate"), line.at("ca_key"), line.at("key_seed")}};
  } catch (const nlohmann::json::exception&) {  // Its message could quote a secret.
    return reader.damaged_line();
  }
  return reader;
}

Result<BackupReader::Entry> BackupReader::next() {
  checksum_.add(line_);
  WILCO_TRY(read_line());
  try {
    const nlohmann::json line = nlohmann::json::parse(line_);
    if (line.contains("record")) return Entry(Row{line.at("record"), line.at("body")});
    if (line.contains("audit")) {
      return Entry(AuditEntry{line.at("audit"), WallTime(Duration(line.at("time_ns").get<std::int64_t>())),
                              line.at("actor"), line.at("action"), line.at("room"), line.at("detail")});
    }
    if (line.at("checksum") != checksum_.text()) return invalid_argument("its checksum does not match");
    return Entry(End{});
  } catch (const nlohmann::json::exception&) {
    return damaged_line();
  }
}

}  // namespace wilco::control
