#include "wilco/files.h"

#include <fmt/format.h>
#include <sndfile.h>

#include "libs/model/paths.h"
#include "libs/model/text.h"

namespace wilco::sdk {
namespace {

constexpr sf_count_t kFramesPerRead = 16'384;
constexpr std::uint64_t kMostWavBytes = 0xFFFF'0000;

Error file_error(std::string_view verb, const std::filesystem::path& path, std::string_view cause,
                 ErrorCode code = ErrorCode::kIo) {
  return {code, fmt::format("cannot {} {}: {}", verb, model::printable(model::to_utf8(path)), cause)};
}

SNDFILE* open_sound_file(const std::filesystem::path& path, int mode, SF_INFO* info) {
#ifdef _WIN32
  return sf_wchar_open(path.c_str(), mode, info);
#else
  return sf_open(path.c_str(), mode, info);
#endif
}

}  // namespace

Result<Sound> load_sound(const std::filesystem::path& path) {
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(open_sound_file(path, SFM_READ, &info), sf_close);
  if (!file) return file_error("read", path, sf_strerror(nullptr));

  // The header's length is only a claim, so it can refuse a file but never sizes a buffer.
  const sf_count_t most_frames = std::chrono::seconds(Sound::kLongest).count() * info.samplerate;
  bool too_long = info.frames > most_frames && info.frames != SF_COUNT_MAX && info.seekable != 0;
  std::vector<float> pcm;
  for (sf_count_t frames = 0, count = 1; count > 0 && !too_long;) {
    pcm.resize((frames + kFramesPerRead) * info.channels);
    count = sf_readf_float(file.get(), &pcm[frames * info.channels], kFramesPerRead);
    frames += count;
    pcm.resize(frames * info.channels);
    too_long = frames > most_frames;
  }
  if (too_long) return file_error("read", path, "it is over an hour long", ErrorCode::kLimitReached);
  if (sf_error(file.get()) != SF_ERR_NO_ERROR) return file_error("read", path, sf_strerror(file.get()));

  auto sound = Sound::from_pcm(pcm, {info.samplerate, info.channels});
  if (!sound.ok()) return file_error("read", path, sound.error().message, sound.error().code);
  return sound;
}

Result<WavWriter> WavWriter::create(const std::filesystem::path& path, Format format) {
  SF_INFO info{
      .samplerate = format.rate, .channels = format.channels, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
  SNDFILE* file = open_sound_file(path, SFM_WRITE, &info);
  if (file == nullptr) return file_error("write", path, sf_strerror(nullptr));
  sf_command(file, SFC_SET_CLIPPING, nullptr, SF_TRUE);
  sf_command(file, SFC_SET_UPDATE_HEADER_AUTO, nullptr, SF_TRUE);
  return WavWriter(std::shared_ptr<SNDFILE>(file, sf_close), path);
}

Status WavWriter::write(std::span<const float> pcm) {
  bytes_ += pcm.size() * sizeof(std::int16_t);
  if (bytes_ > kMostWavBytes) return file_error("write", path_, "a WAV file holds at most 4 GB");
  auto* file = static_cast<SNDFILE*>(file_.get());
  if (sf_write_float(file, pcm.data(), std::ssize(pcm)) == std::ssize(pcm)) return {};
  return file_error("write", path_, sf_strerror(file));
}

}  // namespace wilco::sdk
