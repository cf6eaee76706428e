#pragma once

#include <filesystem>

#include "wilco/settings.h"

namespace wilco::radio {

// Keeps the settings file up to date with what the player changes in the window.
class SettingsStore {
 public:
  // A file that does not load gives the defaults, and a problem().
  explicit SettingsStore(std::filesystem::path path);

  // Saves only what has changed since the last time, so that edits made to the file meanwhile survive.
  // Returns the settings to run on, which differ from `current` when a damaged file has been mended.
  sdk::Settings sync(const sdk::Settings& current);

  const sdk::Settings& saved() const { return saved_; }
  const std::filesystem::path& path() const { return path_; }
  const std::string& problem() const { return problem_; }  // Empty if there is none.
  bool never_loaded() const { return never_loaded_; }

 private:
  void report(std::string problem);

  std::filesystem::path path_;
  sdk::Settings saved_;
  std::string problem_;
  bool never_loaded_ = true;
};

}  // namespace wilco::radio
