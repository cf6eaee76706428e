#include "services/control/store/sqlite_file.h"

#include <endian.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <thread>

namespace wilco::control {
namespace {

// Far past both the data and the bytes that SQLite locks: SMB's locks forbid reading and writing.
constexpr off_t kOwnersByte = off_t{1} << 46U;

// A control that has lost its database holds the lock for a moment each time it looks for it.
constexpr int kLockAttempts = 25;
constexpr std::chrono::milliseconds kLockPause{10};

// All zero if there is no such file.
struct stat status_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) status = {};
  return status;
}

bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool lock_owners_byte(int file) {
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = kOwnersByte, .l_len = 1};
  return fcntl(file, F_OFD_SETLK, &range) == 0;
}

}  // namespace

SqliteFile::SqliteFile(std::string path) : path_(std::move(path)) {
  // Made here so that it, and the log that takes its mode, are private: they hold the cluster's secrets.
  for (posix::Descriptor* descriptor : {&file_, &flocked_}) {
    *descriptor = posix::Descriptor(open(path_.c_str(), O_RDWR | O_CLOEXEC | O_CREAT, S_IRUSR | S_IWUSR));
    if (!*descriptor)
      throw std::runtime_error(fmt::format("cannot open {}: {}", path_, std::strerror(errno)));
  }
  lock();
}

// The lock on one byte is what counts. flock() also keeps out 0.2.0, but NFS and SMB make it a lock on every
// byte, which would block SQLite. It then blocks the lock on one byte too, and so is given up.
void SqliteFile::lock() {
  for (int attempt = 0; attempt < kLockAttempts; ++attempt, std::this_thread::sleep_for(kLockPause)) {
    if (flock(flocked_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) continue;
    if (lock_owners_byte(file_.get())) return;
    flock(flocked_.get(), LOCK_UN);
    if (lock_owners_byte(file_.get())) return;
    if (errno == EAGAIN || errno == EACCES) continue;
    throw std::runtime_error(fmt::format("cannot lock {}: {}; SQLite needs a file system with working locks",
                                         path_, std::strerror(errno)));
  }
  throw std::runtime_error(
      path_ + " is in use by another wilco-control; stop that one first (replicas need PostgreSQL)");
}

// See "The Database Header" in SQLite's file format. It changes only when the log is checkpointed.
SqliteFile::Header SqliteFile::read_header() const {
  constexpr std::size_t kVersionAt = 60;
  constexpr std::size_t kApplicationAt = 68;
  std::array<std::uint32_t, 25> words{};
  const bool whole = pread(file_.get(), words.data(), sizeof(words), 0) == sizeof(words);
  return {whole && std::memcmp(words.data(), "SQLite format 3", 16) == 0, be32toh(words[kVersionAt / 4]),
          be32toh(words[kApplicationAt / 4])};
}

void SqliteFile::remember() {
  const struct stat log = status_of(path_ + "-wal");
  const struct stat index = status_of(path_ + "-shm");
  if (!header_.valid || is_same_file(log, log_)) log_ = log;
  if (!header_.valid || is_same_file(index, index_)) index_ = index;
  if (!changes().overwritten) header_ = read_header();
}

SqliteFile::Changes SqliteFile::changes() const {
  if (!header_.valid) return {};
  struct stat opened{};
  fstat(file_.get(), &opened);
  const Header header = read_header();
  const bool went_back = (header.version - header_.version) % kVersionModulus > kVersionModulus / 2;
  const bool is_another = header_.application != 0 && header.application != header_.application;
  const struct stat log = status_of(path_ + "-wal");
  const struct stat index = status_of(path_ + "-shm");
  const auto is_cut = [](const struct stat& now, const struct stat& before) {
    return is_same_file(now, before) && now.st_size < before.st_size;
  };
  return {.moved = !is_same_file(status_of(path_), opened),
          .overwritten = !header.valid || went_back || is_another,
          .log_moved = !is_same_file(log, log_) || !is_same_file(index, index_),
          .log_cut = is_cut(log, log_) || is_cut(index, index_)};
}

void SqliteFile::set_log_aside() const {
  const std::string name = path_ + "-wal";
  const struct stat log = status_of(name);
  if (is_same_file(log, log_) && log.st_size > 0) std::rename(name.c_str(), (name + ".orphaned").c_str());
}

}  // namespace wilco::control
