#pragma once

#include "services/control/app/settings.h"
#include "services/control/store/lineage.h"

namespace wilco::control {

Status make_state_dir(const ServerSettings& settings);

// Replaces a file unless it has this content already, so that control can start on a full disk.
Status update_private_file(const std::filesystem::path& path, const std::string& content);

// A file in the state folder that says which database control last ran on, and how far that had come. Without
// it, a restart on an old or empty database would close every room and bring revoked keys back. It is
// `database-id` for the default database and `database-is-elsewhere` for any other.
class DatabaseNote {
 public:
  explicit DatabaseNote(const ServerSettings& settings);

  // For a run that has forgotten --database.
  Status refuse_if_moved() const;

  Lineage read() const;  // With no cluster, if there is no note.
  Status write(const Lineage& lineage);
  // After a restore has made the database another cluster's.
  void forget() const;

  // Adds the way to overrule the note, if the error is that the database does not agree with it.
  Error explain(Error error) const;

 private:
  std::filesystem::path path() const { return is_elsewhere_ ? elsewhere_ : here_; }

  const ServerSettings& settings_;
  const std::filesystem::path here_;
  const std::filesystem::path elsewhere_;
  const bool is_elsewhere_;
  std::optional<Lineage> written_;
};

}  // namespace wilco::control
