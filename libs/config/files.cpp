#include "libs/config/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <memory>

#include "libs/model/limits.h"
#include "libs/model/text.h"

namespace wilco::config {
namespace {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

Error file_error(std::string_view verb, const std::filesystem::path& path) {
  const char* const cause = std::strerror(errno);
  return invalid_argument(fmt::format("cannot {} {}: {}", verb, model::printable(path.string()), cause));
}

}  // namespace

Result<std::string> read_small_file(const std::filesystem::path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) return file_error("read", path);
  std::string text(model::kMaxConfigFileBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get()) != 0) return file_error("read", path);
  if (text.size() > model::kMaxConfigFileBytes) {
    return invalid_argument(
        fmt::format("{}: the file is over the limit of 1 MiB", model::printable(path.string())));
  }
  text.shrink_to_fit();
  return text;
}

Status write_private_file(const std::filesystem::path& path, std::string_view content) {
  std::string temporary = path.string() + ".XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return file_error("write", path);
  const File file(fdopen(descriptor, "wb"));
  if (file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
      std::fflush(file.get()) == 0 && fsync(descriptor) == 0 &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return {};
  }
  Error error = file_error("write", path);
  std::remove(temporary.c_str());
  return error;
}

}  // namespace wilco::config
