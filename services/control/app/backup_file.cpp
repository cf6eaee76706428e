#include "services/control/app/backup_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <csignal>
#include <system_error>

namespace wilco::control {
namespace {

constexpr std::size_t kBackupBufferBytes = 1 << 20;
constexpr std::uint64_t kBytesLeftForDatabase = 64 << 20;

// While a backup is open the database cannot reuse its log, so a reader that has stopped must not keep it
// open.
constexpr unsigned kLongestWriteSeconds = 60;

void let_alarms_interrupt() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) {};
  sigaction(SIGALRM, &action, nullptr);
}

}  // namespace

BackupFile::BackupFile(const std::filesystem::path& path, const std::filesystem::path& database)
    : path_(path) {
  std::error_code absent;
  for (const char* suffix : {"", "-wal", "-shm"}) {
    if (!database.empty() && std::filesystem::equivalent(path, database.string() + suffix, absent))
      throw std::system_error(EEXIST, std::generic_category(), path.string() + " is part of the database");
  }
  let_alarms_interrupt();
  if (path == "-" || path == "/dev/stdout") {
    file_ = posix::Descriptor(dup(STDOUT_FILENO));
  } else if (std::filesystem::is_other(path, absent)) {
    file_ = posix::Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    temporary_ = path.string() + ".XXXXXX";
    file_ = posix::Descriptor(mkstemp(temporary_.data()));
  }
  check(static_cast<bool>(file_));
  struct stat own{};
  struct stat theirs{};
  shares_disk_with_database_ =
      fstat(file_.get(), &own) == 0 && stat(database.c_str(), &theirs) == 0 && own.st_dev == theirs.st_dev;
}

BackupFile::~BackupFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void BackupFile::check(bool succeeded) const {
  if (succeeded) return;
  const int cause = errno == EINTR ? ETIMEDOUT : errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
}

void BackupFile::write(std::string_view text) {
  buffer_ += text;
  if (buffer_.size() < kBackupBufferBytes) return;
  struct statvfs disk{};
  if (shares_disk_with_database_ && fstatvfs(file_.get(), &disk) == 0 &&
      disk.f_bavail * disk.f_frsize < kBytesLeftForDatabase) {
    throw std::system_error(
        ENOSPC, std::generic_category(),
        "the backup would fill the database's disk; write it to another, or to - for standard "
        "output");
  }
  flush();
}

void BackupFile::flush() {
  for (std::string_view rest = buffer_; !rest.empty();) {
    alarm(kLongestWriteSeconds);
    const ssize_t written = ::write(file_.get(), rest.data(), rest.size());
    alarm(0);
    check(written > 0);
    rest.remove_prefix(static_cast<std::size_t>(written));
  }
  buffer_.clear();
}

void BackupFile::finish() {
  flush();
  if (temporary_.empty()) return;
  check(fsync(file_.get()) == 0 && rename(temporary_.c_str(), path_.c_str()) == 0);
  temporary_.clear();
  const posix::Descriptor folder(
      open(std::filesystem::absolute(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  fsync(folder.get());
}

}  // namespace wilco::control
