#include "wilco/files.h"

#include <fmt/format.h>
#include <sndfile.h>

#include <cerrno>
#include <fstream>
#include <sstream>

#include "clients/sdk/files/decode.h"
#include "libs/model/paths.h"
#include "libs/model/text.h"

namespace wilco::sdk {
namespace {

constexpr std::size_t kMostPipedBytes = 1 << 30;
constexpr std::uint64_t kMostWavBytes = 0xFFFF'0000;

Error file_error(std::string_view verb, const std::filesystem::path& path, std::string_view cause,
                 ErrorCode code = ErrorCode::kIo) {
  return {code, fmt::format("cannot {} {}: {}", verb, model::printable(model::to_utf8(path)), cause)};
}

SNDFILE* create_sound_file(const std::filesystem::path& path, SF_INFO* info) {
#ifdef _WIN32
  return sf_wchar_open(path.c_str(), SFM_WRITE, info);
#else
  return sf_open(path.c_str(), SFM_WRITE, info);
#endif
}

using Parts = std::vector<files::DecodedPart>;

Error system_failure() { return {ErrorCode::kIo, std::generic_category().message(errno)}; }

// Most decoders seek, so a pipe is read to its end first.
Result<Parts> decode_piped(const auto& read_some) {
  std::string bytes;
  std::string block(1 << 16, '\0');
  while (const std::size_t count = read_some(block)) {
    if (bytes.size() + count > kMostPipedBytes)
      return Error{ErrorCode::kLimitReached, "it is a pipe with over 1 GiB"};
    bytes.append(block, 0, count);
  }
  std::istringstream whole(std::move(bytes));
  return files::decode(whole);
}

Result<Parts> decode_path(const std::filesystem::path& path) {
  if (path == "-")
    return decode_piped([](std::string& block) { return std::fread(block.data(), 1, block.size(), stdin); });
  std::error_code unknown;
  const auto type = std::filesystem::status(path, unknown).type();
  if (type == std::filesystem::file_type::directory) return Error{ErrorCode::kIo, "it is a folder"};
  std::ifstream file(path, std::ios::binary);
  if (!file) return system_failure();
  if (type == std::filesystem::file_type::regular) return files::decode(file);
  return decode_piped(
      [&](std::string& block) { return file.read(block.data(), std::ssize(block)).gcount(); });
}

int most_channels(const Parts& parts) {
  return std::ranges::max_element(parts, {}, [](const auto& part) { return part.format.channels; })
      ->format.channels;
}

// A part with fewer channels than the rest repeats its last.
Result<Sound> channel_of(const Parts& parts, int channel) {
  std::vector<float> joined;
  for (const auto& [format, pcm] : parts) {
    std::vector<float> mono(pcm.size() / format.channels);
    for (std::size_t i = 0; i < mono.size(); ++i)
      mono[i] = pcm[i * format.channels + std::min(channel, format.channels - 1)];
    const auto sound = Sound::from_pcm(mono, {format.rate, 1});
    if (!sound.ok()) return sound.error();
    joined.insert(joined.end(), sound->samples().begin(), sound->samples().end());
  }
  return Sound::from_pcm(joined, {});
}

Result<std::vector<Sound>> as_channels(const Parts& parts) {
  std::vector<Sound> channels;
  for (int i = 0; i < most_channels(parts); ++i) {
    auto channel = channel_of(parts, i);
    if (!channel.ok()) return channel.error();
    channels.push_back(*std::move(channel));
  }
  return channels;
}

Result<Sound> as_one_sound(const Parts& parts) {
  if (parts.size() == 1) return Sound::from_pcm(parts[0].pcm, parts[0].format);
  const auto channels = as_channels(parts);
  if (!channels.ok()) return channels.error();
  std::vector<float> pcm(channels->size() * channels->front().samples().size());
  for (std::size_t i = 0; i < pcm.size(); ++i)
    pcm[i] = (*channels)[i % channels->size()].samples()[i / channels->size()];
  return Sound::from_pcm(pcm, {kSampleRate, most_channels(parts)});
}

template <typename Loaded>
Result<Loaded> load_as(const std::filesystem::path& path, Result<Loaded> (*convert)(const Parts&)) {
  const auto parts = decode_path(path);
  Result<Loaded> loaded = parts.ok() ? convert(*parts) : parts.error();
  if (!loaded.ok()) return file_error("read", path, loaded.error().message, loaded.error().code);
  return loaded;
}

}  // namespace

Result<Sound> load_sound(const std::filesystem::path& path) { return load_as(path, as_one_sound); }

Result<std::vector<Sound>> load_sound_channels(const std::filesystem::path& path) {
  return load_as(path, as_channels);
}

Result<WavWriter> WavWriter::create(const std::filesystem::path& path, Format format) {
  SF_INFO info{
      .samplerate = format.rate, .channels = format.channels, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
  SNDFILE* file = create_sound_file(path, &info);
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
