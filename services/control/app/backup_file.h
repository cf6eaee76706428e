#pragma once

#include <filesystem>

#include "libs/posix/descriptor.h"

namespace wilco::control {

// Where a backup goes. A file is private, and appears only once it is whole and synced. "-", a pipe or a
// device is written as it is. Its functions throw std::system_error.
class BackupFile {
 public:
  // It will not replace the SQLite `database`, nor fill the disk that that is on.
  BackupFile(const std::filesystem::path& path, const std::filesystem::path& database);
  ~BackupFile();

  void write(std::string_view text);
  void finish();

 private:
  void flush();
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::string temporary_;  // Empty if there is none.
  posix::Descriptor file_;
  bool shares_disk_with_database_ = false;
  std::string buffer_;
};

}  // namespace wilco::control
