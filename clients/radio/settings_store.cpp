#include "clients/radio/settings_store.h"

#include "clients/radio/log.h"
#include "wilco/settings_file.h"

namespace wilco::radio {
namespace {

sdk::Status apply_changes(const sdk::Settings& before, const sdk::Settings& after, sdk::Settings& target) {
  std::map<std::string, std::string> old_values;
  for (auto& [key, value] : before.entries()) old_values[key] = std::move(value);
  for (const auto& [key, value] : after.entries()) {
    if (old_values[key] == value) continue;
    if (sdk::Status set = target.set(key, value); !set.ok()) return set;
  }
  return {};
}

}  // namespace

SettingsStore::SettingsStore(std::filesystem::path path) : path_(std::move(path)) { sync({}); }

sdk::Settings SettingsStore::sync(const sdk::Settings& current) {
  if (!never_loaded_ && problem_.empty() && current == saved_) return current;
  const auto on_disk = sdk::load_settings(path_);
  if (!on_disk.ok()) {
    report(on_disk.error().message);
    return current;
  }
  sdk::Settings merged = *on_disk;
  sdk::Status status = apply_changes(saved_, current, merged);
  if (status.ok() && merged != *on_disk) status = sdk::save_settings(merged, path_);
  if (!status.ok()) {
    report(status.error().message);
    return current;
  }
  saved_ = never_loaded_ || !problem_.empty() ? merged : current;
  never_loaded_ = false;
  report("");
  return saved_;
}

void SettingsStore::report(std::string problem) {
  if (problem != problem_) log("settings", problem.empty() ? "the file is in order again" : problem);
  problem_ = std::move(problem);
}

}  // namespace wilco::radio
