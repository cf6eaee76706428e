#pragma once

// A backup is JSON, one object a line: a header, the records, the audit log, and a trailer with a checksum.
// Neither class holds more than a line of it.

#include <iosfwd>
#include <variant>

#include "libs/crypto/hash.h"
#include "services/control/store/audit_table.h"
#include "services/control/store/identity.h"
#include "services/control/store/rows.h"

namespace wilco::control {

struct BackupHeader {
  std::uint64_t term = 0;
  Identity identity;
};

// Over lines without their ends, so that a copy which changed those still restores.
class LineChecksum {
 public:
  void add(std::string_view line) { digest_ = crypto::sha256({digest_, as_bytes(line)}); }
  std::string text() const;

 private:
  crypto::Digest digest_{};
};

class BackupWriter {
 public:
  explicit BackupWriter(std::function<void(std::string_view)> output) : output_(std::move(output)) {}

  // In this order.
  void begin(const BackupHeader& header);
  void add(const Row& row);
  void add(const AuditEntry& entry);
  void end();

 private:
  void write(std::string line);

  std::function<void(std::string_view)> output_;
  LineChecksum checksum_;
};

// Refuses a backup that is cut short, altered or of a later version. It can tell only at the end.
class BackupReader {
 public:
  struct End {};
  using Entry = std::variant<Row, AuditEntry, End>;

  static Result<BackupReader> open(std::istream& input);

  const BackupHeader& header() const { return header_; }
  Result<Entry> next();

 private:
  explicit BackupReader(std::istream& input) : input_(&input) {}

  Status read_line();
  Error damaged_line() const;

  std::istream* input_;
  BackupHeader header_;
  LineChecksum checksum_;
  std::string line_;
  std::size_t number_ = 0;
};

}  // namespace wilco::control
