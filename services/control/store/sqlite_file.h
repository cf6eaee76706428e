#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>

#include "libs/posix/descriptor.h"

namespace wilco::control {

// Control's hold on a SQLite file: the lock that keeps other controls out, and a watch on the file itself.
// SQLite goes on writing to a file that has been deleted, and would apply its log to one that has been
// swapped in. Destroy this only after the SQLite connection, as closing any descriptor of a file drops
// SQLite's locks.
class SqliteFile {
 public:
  struct Changes {
    bool moved = false;        // The path leads to another file, or to none.
    bool overwritten = false;  // The same file holds another database, or an earlier state of this one.
    bool log_moved = false;    // The same two, for the write-ahead log and its index.
    bool log_cut = false;

    bool any() const { return moved || overwritten || log_moved || log_cut; }
  };

  // The header's user_version counts commits modulo this, and its application_id is random.
  static constexpr std::uint32_t kVersionModulus = 1U << 31U;

  // Makes the file if need be. Throws if it cannot be opened or locked.
  explicit SqliteFile(std::string path);

  // After each use of the database: what SQLite itself did to its files is no change.
  void remember();
  // Since remember(). Before the first, there are none.
  Changes changes() const;
  // Renames a log that no longer belongs to the database beside it.
  void set_log_aside() const;

 private:
  struct Header {
    bool valid = false;
    std::uint32_t version = 0;
    std::uint32_t application = 0;
  };

  void lock();
  Header read_header() const;

  const std::string path_;
  posix::Descriptor file_;
  posix::Descriptor flocked_;
  Header header_;
  struct stat log_{};
  struct stat index_{};
};

}  // namespace wilco::control
