#include "wilco/settings_file.h"

#include <fmt/format.h>
#include <uv.h>

#include <cerrno>
#include <fstream>

#include "clients/sdk/settings/yaml_text.h"
#include "libs/loop/host_process.h"
#include "libs/model/limits.h"
#include "libs/model/paths.h"
#include "libs/model/result.h"
#include "libs/model/text.h"

namespace wilco::sdk {
namespace {

Error about_file(const std::filesystem::path& path, ErrorCode code, std::string_view message) {
  return {code, fmt::format("{}: {}", model::printable(model::to_utf8(path)), message)};
}

// One of libuv's blocking file calls, which are the same on every system. Negative is an error.
int file_call(auto function, auto... args) {
  uv_fs_t request;
  const int result = function(nullptr, &request, args..., nullptr);
  uv_fs_req_cleanup(&request);
  return result;
}

int write_and_sync(uv_file file, std::string& text) {
  for (std::size_t done = 0; done < text.size();) {
    const uv_buf_t rest = uv_buf_init(&text[done], static_cast<unsigned>(text.size() - done));
    const int written = file_call(uv_fs_write, file, &rest, 1U, std::int64_t{-1});
    if (written < 0) return written;
    done += written;
  }
  return file_call(uv_fs_fsync, file);
}

int replace_file(const std::filesystem::path& path, std::string text) {
  loop::protect_host_process();
  const std::string target = model::to_utf8(path);
  uv_fs_t request;
  const int file = uv_fs_mkstemp(nullptr, &request, (target + ".XXXXXX").c_str(), nullptr);
  const std::string temporary = file >= 0 ? request.path : "";
  uv_fs_req_cleanup(&request);
  if (file < 0) return file;

  int result = write_and_sync(file, text);
  std::error_code absent;
  if (const auto old = std::filesystem::status(path, absent); !absent)
    file_call(uv_fs_fchmod, file, static_cast<int>(old.permissions()));
  file_call(uv_fs_close, file);
  if (result >= 0) result = file_call(uv_fs_rename, temporary.c_str(), target.c_str());
  if (result < 0) file_call(uv_fs_unlink, temporary.c_str());
  return result;
}

struct SettingsFile {
  std::optional<std::string> text;  // Absent if there is no file.
  Settings settings;
};

Result<SettingsFile> read_settings_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory) return SettingsFile{};
  if (error) return about_file(path, ErrorCode::kIo, error.message());
  if (size > model::kMaxConfigFileBytes)
    return about_file(path, ErrorCode::kLimitReached, "it is over 1 MiB");

  // To the end of what was opened, which another program's save may have replaced since it was measured.
  std::ifstream file(path, std::ios::binary);
  std::string text(model::kMaxConfigFileBytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.eof()) return about_file(path, ErrorCode::kIo, std::generic_category().message(errno));
  text.resize(file.gcount());
  auto settings = parse_settings(text);
  if (!settings.ok()) return about_file(path, settings.error().code, settings.error().message);
  return SettingsFile{std::move(text), *std::move(settings)};
}

}  // namespace

Result<Settings> load_settings(const std::filesystem::path& path) {
  auto file = read_settings_file(path);
  if (!file.ok()) return file.error();
  return std::move(file->settings);
}

Status save_settings(const Settings& settings, const std::filesystem::path& path) {
  WILCO_TRY(settings.validate());
  const auto old = read_settings_file(path);
  if (!old.ok()) return Error{old.error().code, old.error().message + " (the file was left as it is)"};
  std::string text =
      old->text ? revise_settings(*old->text, old->settings, settings) : format_settings(settings);
  if (text.size() > model::kMaxConfigFileBytes) {
    return about_file(path, ErrorCode::kLimitReached, "the settings would be over 1 MiB");
  }
  std::error_code error;
  // Through any link, which a rename would otherwise replace.
  const auto target = std::filesystem::weakly_canonical(path, error);
  if (!error && target.has_parent_path()) std::filesystem::create_directories(target.parent_path(), error);
  if (error) return about_file(path, ErrorCode::kIo, error.message());
  const int result = replace_file(target, std::move(text));
  return result < 0 ? about_file(path, ErrorCode::kIo, uv_strerror(result)) : Status{};
}

}  // namespace wilco::sdk
