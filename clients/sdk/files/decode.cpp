#include "clients/sdk/files/decode.h"

#include <fmt/format.h>
#include <ogg/ogg.h>
#include <sndfile.h>

#include <algorithm>
#include <array>

#include "libs/model/basics.h"
#include "libs/model/result.h"

#ifndef _WIN32
#include "clients/sdk/mp3/mp3_decoder.h"
#endif

namespace wilco::files {
namespace {

constexpr sf_count_t kFramesPerRead = 16'384;
constexpr long kBytesPerRead = 16'384;

#ifdef _WIN32
constexpr const char* kFormats = "WAV, AIFF, FLAC, Ogg Vorbis or Ogg Opus";
#else
constexpr const char* kFormats = "WAV, AIFF, FLAC, Ogg Vorbis, Ogg Opus or MP3";
#endif

sdk::Error too_long() { return {sdk::ErrorCode::kLimitReached, "it is over an hour long"}; }

sdk::Error unreadable(std::string_view cause) {
  return {sdk::ErrorCode::kIo, fmt::format("it is not whole audio in {} ({})", kFormats, cause)};
}

// Some bytes of a file, as a file of their own.
struct FileRange {
  std::istream& file;
  sf_count_t begin = 0;
  sf_count_t end = 0;
  sf_count_t position = 0;  // From `begin`.

  sf_count_t read(void* out, sf_count_t count) {
    file.clear();
    file.seekg(begin + position);
    file.read(static_cast<char*>(out), std::clamp<sf_count_t>(end - begin - position, 0, count));
    position += file.gcount();
    return file.gcount();
  }

  sf_count_t seek(sf_count_t offset, int from) {
    const sf_count_t base = from == SEEK_SET ? 0 : from == SEEK_CUR ? position : end - begin;
    return position = base + std::clamp(offset, -base, end - begin - base);
  }
};

// The decoded audio so far, which may not grow past an hour.
class DecodedParts {
 public:
  void add(std::span<const float> pcm, sdk::Format format) {
    const bool same = !parts_.empty() && parts_.back().format.rate == format.rate &&
                      parts_.back().format.channels == format.channels;
    if (!same) parts_.push_back({format});
    parts_.back().pcm.insert(parts_.back().pcm.end(), pcm.begin(), pcm.end());
    length_ += std::chrono::duration<double>(static_cast<double>(pcm.size()) / format.channels / format.rate);
  }

  bool is_empty() const { return parts_.empty(); }
  bool is_too_long() const { return length_ > sdk::Sound::kLongest + std::chrono::milliseconds(1); }
  std::vector<DecodedPart> take() { return std::move(parts_); }

 private:
  std::vector<DecodedPart> parts_;
  std::chrono::duration<double> length_{};
};

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

SoundFile open_range(FileRange& range, SF_INFO& info) {
  static constexpr auto kRange = [](void* user) -> FileRange& { return *static_cast<FileRange*>(user); };
  SF_VIRTUAL_IO io{
      .get_filelen = [](void* user) { return kRange(user).end - kRange(user).begin; },
      .seek = [](sf_count_t offset, int from, void* user) { return kRange(user).seek(offset, from); },
      .read = [](void* out, sf_count_t count, void* user) { return kRange(user).read(out, count); },
      .tell = [](void* user) { return kRange(user).position; }};
  return {sf_open_virtual(&io, SFM_READ, &info, &range), sf_close};
}

sdk::Status decode_by_sndfile(FileRange range, DecodedParts& parts) {
  SF_INFO info{};
  const SoundFile file = open_range(range, info);
  if (!file) return unreadable(sf_strerror(nullptr));
  // libsndfile stops an MP3 at the length that it guesses from the first frame.
  if ((info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG) return unreadable("no MP3 frames were found");
  // The header's length is only a claim, so it can refuse a file but never sizes a buffer.
  const sf_count_t most_frames = std::chrono::seconds(sdk::Sound::kLongest).count() * info.samplerate;
  if (info.frames > most_frames && info.frames != SF_COUNT_MAX) return too_long();

  std::vector<float> pcm(kFramesPerRead * info.channels);
  while (const sf_count_t frames =
             std::max<sf_count_t>(sf_readf_float(file.get(), pcm.data(), kFramesPerRead), 0)) {
    parts.add(std::span(pcm).first(frames * info.channels), {info.samplerate, info.channels});
    if (parts.is_too_long()) return too_long();
    // The next read would clear it.
    if (sf_error(file.get()) != SF_ERR_NO_ERROR) break;
  }
  if (sf_error(file.get()) != SF_ERR_NO_ERROR) return unreadable(sf_strerror(file.get()));
  return {};
}

// libsndfile stops after the first link of a chain, so it is given each link as a file.
std::vector<FileRange> ogg_links(FileRange whole) {
  ogg_sync_state sync;
  ogg_sync_init(&sync);
  const std::unique_ptr<ogg_sync_state, int (*)(ogg_sync_state*)> owner(&sync, ogg_sync_clear);
  std::vector<FileRange> links{whole};
  bool in_headers = true;
  for (sf_count_t at = 0;;) {
    ogg_page page;
    const long size = ogg_sync_pageseek(&sync, &page);  // Less than 0 is junk that it skipped.
    if (size == 0) {
      char* buffer = ogg_sync_buffer(&sync, kBytesPerRead);
      if (buffer == nullptr) throw std::bad_alloc();
      const sf_count_t count = whole.read(buffer, kBytesPerRead);
      if (count == 0) return links;
      ogg_sync_wrote(&sync, static_cast<long>(count));
    } else if (size > 0) {
      const bool begins_stream = ogg_page_bos(&page) != 0;
      if (begins_stream && !in_headers) links.push_back({whole.file, at});
      links.back().end = at + size;
      in_headers = begins_stream;
    }
    at += std::abs(size);
  }
}

#ifdef _WIN32
sdk::Status decode_mp3(FileRange /*range*/, DecodedParts& /*parts*/) { return {}; }
#else
// It adds nothing if the file is not MP3.
sdk::Status decode_mp3(FileRange range, DecodedParts& parts) {
  constexpr sf_count_t kLongestPreamble = 32 << 20;  // Room for cover art.
  mp3::Mp3Decoder decoder(
      MPG123_MONO | MPG123_STEREO,
      [&](std::span<const float> pcm, int rate, int channels) { parts.add(pcm, {rate, channels}); });
  std::array<std::uint8_t, kBytesPerRead> bytes{};
  while (const sf_count_t count = range.read(bytes.data(), kBytesPerRead)) {
    const bool whole = decoder.feed(Bytes(bytes).first(count));
    if (parts.is_empty() && (!whole || range.position > kLongestPreamble)) return {};
    if (!whole) return unreadable("the MP3 is damaged");
    if (parts.is_too_long()) return too_long();
  }
  decoder.finish();
  return {};
}
#endif

bool starts_like_mp3(std::string_view head) {
  return head.starts_with("ID3") || (head.size() > 1 && head[0] == '\xFF' && (head[1] & 0xE0) == 0xE0);
}

sdk::Status decode_by_content(const FileRange& whole, DecodedParts& parts) {
  std::string head(4, '\0');
  head.resize(FileRange(whole).read(head.data(), std::ssize(head)));
  if (head.empty()) return unreadable("it is empty");
  if (head == "OggS") {
    for (const FileRange& link : ogg_links(whole)) WILCO_TRY(decode_by_sndfile(link, parts));
    return {};
  }
  // FLAC too may start with an ID3 tag, and an MP3 that was cut from a stream starts with anything.
  if (starts_like_mp3(head)) {
    WILCO_TRY(decode_mp3(whole, parts));
    return parts.is_empty() ? decode_by_sndfile(whole, parts) : sdk::Status{};
  }
  sdk::Status decoded = decode_by_sndfile(whole, parts);
  if (decoded.ok() || !parts.is_empty() || decoded.error().code != sdk::ErrorCode::kIo) return decoded;
  WILCO_TRY(decode_mp3(whole, parts));
  return parts.is_empty() ? decoded : sdk::Status{};
}

}  // namespace

sdk::Result<std::vector<DecodedPart>> decode(std::istream& file) {
  DecodedParts parts;
  WILCO_TRY(decode_by_content({file, 0, file.seekg(0, std::ios::end).tellg()}, parts));
  if (parts.is_empty()) return sdk::Error{sdk::ErrorCode::kInvalidArgument, "the sound has no samples"};
  return parts.take();
}

}  // namespace wilco::files
