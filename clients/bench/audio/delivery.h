#pragma once

// What goes into a jitter buffer and what comes out, and both as files, for a buffer in another program.

#include <fstream>
#include <optional>
#include <stdexcept>
#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::bench {

// One transmission. Times are samples since its first frame was sent.
struct Delivery {
  std::vector<ByteVector> frames;
  struct Arrival {
    dsp::Samples at = 0;
    std::size_t tick = 0;
  };
  std::vector<Arrival> arrivals;  // In order of time.
  dsp::Samples end_marker = 0;    // When the first copy comes.
  dsp::Samples first_pull = 0;

  void fields(auto& file) { file(frames), file(arrivals), file(end_marker), file(first_pull); }
};

struct Playback {
  std::vector<std::optional<dsp::Samples>> played_at;  // By tick. Absent: never.
  dsp::Samples concealing = 0;
  std::vector<float> pcm;

  void fields(auto& file) { file(played_at), file(concealing), file(pcm); }
};

// Values as they lie in memory, so only for programs of one build. Throws if the file fails.
class ValueFile {
 public:
  // `mode` is std::ios::in or std::ios::out.
  ValueFile(const std::string& path, std::ios::openmode mode) : reading_(mode == std::ios::in) {
    file_.exceptions(std::ios::failbit | std::ios::badbit);
    file_.open(path, mode | std::ios::binary);
  }

  template <typename T>
  void operator()(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      transfer(&value, sizeof value);
    } else {
      value.fields(*this);
    }
  }

  template <typename T>
  void operator()(std::vector<T>& values) {
    std::size_t count = values.size();
    (*this)(count);
    values.resize(count);
    if constexpr (std::is_trivially_copyable_v<T>) {
      transfer(values.data(), count * sizeof(T));
    } else {
      for (T& value : values) (*this)(value);
    }
  }

 private:
  void transfer(void* bytes, std::size_t size) {
    if (reading_) {
      file_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(size));
    } else {
      file_.write(static_cast<char*>(bytes), static_cast<std::streamsize>(size));
    }
  }

  std::fstream file_;
  bool reading_;
};

}  // namespace wilco::bench
