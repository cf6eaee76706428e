#pragma once

// Sound files, through libsndfile and libmpg123. Everything here blocks on the disk: keep it off real-time
// threads.

#include <filesystem>

#include "wilco/audio.h"

namespace wilco::sdk {

// WAV, FLAC, Ogg Vorbis, Ogg Opus, MP3 and more, told by content, at any rate and channel count. Joined MP3s
// and chained Ogg are read to their end. It may be a pipe of up to 1 GiB, and "-" is standard input. Fails
// with kIo if it cannot be read as audio, and as Sound::from_pcm() does. The message names the file.
Result<Sound> load_sound(const std::filesystem::path& path);
// The same, with each of the file's channels as a sound of its own. They are all of one length.
Result<std::vector<Sound>> load_sound_channels(const std::filesystem::path& path);

// A 16-bit WAV file, of up to 4 GB. It belongs to one thread at a time.
class WavWriter {
 public:
  // Replaces any file there. Both fail with kIo, naming the file; write() also when it is full.
  static Result<WavWriter> create(const std::filesystem::path& path, Format format);
  // The file is complete after each call, so a crash loses nothing.
  Status write(std::span<const float> pcm);

 private:
  WavWriter(std::shared_ptr<void> file, std::filesystem::path path)
      : file_(std::move(file)), path_(std::move(path)) {}

  std::shared_ptr<void> file_;
  std::filesystem::path path_;
  std::uint64_t bytes_ = 0;
};

}  // namespace wilco::sdk
