#include "clients/sdk/stations/decoders.h"

#define OV_EXCLUDE_STATIC_CALLBACKS
#include <fmt/format.h>
#include <opusfile.h>
#include <vorbis/vorbisfile.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "clients/sdk/mp3/mp3_decoder.h"
#include "libs/model/text.h"

namespace wilco::stations {
namespace {

constexpr int kFramesAtOnce = 2048;
constexpr std::size_t kMostBytesWithoutAudio = 4 << 20;  // Room for cover art.
using Stereo = std::array<float, 2 * kFramesAtOnce>;

Error damaged(std::string_view format) {
  return invalid_argument(fmt::format("the {} stream is damaged", format));
}

std::size_t read_through(void* read, void* out, std::size_t size) {
  return (*static_cast<ReadBytes*>(read))({static_cast<std::uint8_t*>(out), size});
}

Status decode_mp3(const ReadBytes& read, const TakePcm& take) {
  mp3::Mp3Decoder decoder(MPG123_STEREO,
                          [&](std::span<const float> pcm, int rate, int /*two*/) { take(pcm, rate); });
  std::array<std::uint8_t, 4096> bytes{};
  while (const std::size_t count = read(bytes)) {
    if (!decoder.feed(Bytes(bytes).first(count))) return damaged("MP3");
  }
  decoder.finish();
  return {};
}

Status decode_vorbis(ReadBytes read, const TakePcm& take) {
  const ov_callbacks callbacks{[](void* out, std::size_t /*one*/, std::size_t size, void* source) {
    errno = 0;  // Else vorbisfile takes the end for a failure.
    return read_through(source, out, size);
  }};
  OggVorbis_File file;
  if (ov_open_callbacks(&read, &file, nullptr, 0, callbacks) != 0) return damaged("Ogg Vorbis");
  const std::unique_ptr<OggVorbis_File, int (*)(OggVorbis_File*)> owner(&file, ov_clear);
  Stereo pcm{};
  float** channels = nullptr;
  while (const long frames = ov_read_float(&file, &channels, kFramesAtOnce, nullptr)) {
    if (frames == OV_HOLE) continue;
    if (frames < 0) return damaged("Ogg Vorbis");
    const vorbis_info& info = *ov_info(&file, -1);
    const int right =
        info.channels == 4 ? 1 : std::min(info.channels - 1, 2);  // In surround, 1 is the centre.
    for (long i = 0; i < frames; ++i) {
      const float centre = right == 2 ? channels[1][i] * 0.7F : 0;
      pcm[2 * i] = channels[0][i] + centre;
      pcm[2 * i + 1] = channels[right][i] + centre;
    }
    take(std::span(pcm).first(2 * frames), static_cast<int>(info.rate));
  }
  return {};
}

Status decode_opus(ReadBytes read, const TakePcm& take) {
  const OpusFileCallbacks callbacks{[](void* source, unsigned char* out, int size) {
    return static_cast<int>(read_through(source, out, size));
  }};
  const std::unique_ptr<OggOpusFile, void (*)(OggOpusFile*)> file(
      op_open_callbacks(&read, &callbacks, nullptr, 0, nullptr), op_free);
  if (!file) return damaged("Ogg Opus");
  Stereo pcm{};
  while (const int frames = op_read_float_stereo(file.get(), pcm.data(), 2 * kFramesAtOnce)) {
    if (frames == OP_HOLE) continue;
    if (frames < 0) return damaged("Ogg Opus");
    take(std::span(pcm).first(2 * frames), 48'000);
  }
  return {};
}

Status decode_by_format(std::string_view head, std::string_view content_type, const ReadBytes& read,
                        const TakePcm& take) {
  if (head.starts_with("OggS") && head.contains("OpusHead")) return decode_opus(read, take);
  if (head.starts_with("OggS") && head.contains("vorbis")) return decode_vorbis(read, take);
  const std::string_view type = content_type.substr(0, content_type.find(';'));
  // A stream that is joined in mid-frame shows nothing at its start.
  const bool may_be_mp3 = std::ranges::any_of(
      std::array{"audio/mpeg", "audio/mp3", "audio/x-mpeg", "audio/x-mp3", "application/octet-stream", ""},
      [&](const char* label) { return model::equal_ignoring_case(type, label); });
  const bool has_mp3_sync = head.size() > 1 && head[0] == '\xFF' && (head[1] & 0xE6) == 0xE2;
  if (may_be_mp3 || has_mp3_sync || head.starts_with("ID3")) return decode_mp3(read, take);
  return invalid_argument(fmt::format(
      "it is not audio in MP3, Ogg Vorbis or Ogg Opus: its content type is {}", model::quoted(type)));
}

}  // namespace

Status decode_stream(Bytes head, std::string_view content_type, const ReadBytes& read, const TakePcm& take) {
  // A decoder would search junk, and hoard headers, for ever.
  std::size_t without_audio = 0;
  bool had_audio = false;
  const ReadBytes bounded = [&](MutableBytes out) {
    const std::size_t count = without_audio > kMostBytesWithoutAudio ? 0 : read(out);
    without_audio += count;
    return count;
  };
  const TakePcm checked = [&](std::span<const float> stereo, int rate) {
    if (rate < 4'000 || rate > 192'000) return;
    without_audio = 0;
    had_audio = true;
    take(stereo, rate);
  };
  WILCO_TRY(decode_by_format(as_text(head), content_type, bounded, checked));
  if (had_audio && without_audio <= kMostBytesWithoutAudio) return {};
  return invalid_argument("it is not audio: nothing in it could be decoded as MP3, Ogg Vorbis or Ogg Opus");
}

}  // namespace wilco::stations
