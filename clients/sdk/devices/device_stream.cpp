#include "clients/sdk/devices/device_stream.h"

#include <SDL.h>

#include "libs/model/result.h"
#include "libs/model/text.h"

namespace wilco::devices {
namespace {

constexpr std::chrono::milliseconds kInputBlock{10};

}  // namespace

DeviceStream::DeviceStream(Driver& driver, sdk::Client& client, Direction direction, std::string name,
                           sdk::TalkerSink* talkers)
    : driver_(driver), client_(client), direction_(direction), name_(std::move(name)), talkers_(talkers) {
  ++driver_.open_streams;
}

DeviceStream::~DeviceStream() {
  if (id_ != 0) SDL_CloseAudioDevice(id_);
  --driver_.open_streams;
}

sdk::Result<std::unique_ptr<DeviceStream>> DeviceStream::open(Driver& driver, sdk::Client& client,
                                                              Direction direction, const std::string& name,
                                                              const sdk::DeviceOptions& options) {
  std::unique_ptr<DeviceStream> stream(new DeviceStream(driver, client, direction, name, options.talkers));
  const bool input = direction == Direction::kInput;
  const auto block = input ? kInputBlock : options.output_block;
  // Stereo for input too: the client's downmix keeps the level of a microphone on one channel of two.
  const SDL_AudioSpec wanted{.freq = sdk::kSampleRate,
                             .format = AUDIO_F32SYS,
                             .channels = 2,
                             .samples = static_cast<Uint16>(block.count() * sdk::kSampleRate / 1000),
                             .callback = on_block,
                             .userdata = stream.get()};
  // Allowed to change the block size, SDL 2.26 hands the callback more bytes than its buffer has.
  SDL_AudioSpec got{};
  stream->id_ = SDL_OpenAudioDevice(name.empty() ? nullptr : name.c_str(), input ? 1 : 0, &wanted, &got,
                                    SDL_AUDIO_ALLOW_CHANNELS_CHANGE);
  if (stream->id_ == 0) return sdk::Error{sdk::ErrorCode::kIo, model::printable(SDL_GetError())};
  stream->format_ = {got.freq, got.channels};
  return stream;
}

sdk::Status DeviceStream::start() {
  WILCO_TRY(direction_ == Direction::kInput ? client_.set_input_format(format_)
                                            : client_.set_output_format(format_));
  SDL_PauseAudioDevice(id_, 0);
  return {};
}

bool DeviceStream::is_lost() const { return SDL_GetAudioDeviceStatus(id_) == SDL_AUDIO_STOPPED; }

void DeviceStream::on_block(void* self, std::uint8_t* bytes, int size) {
  const DeviceStream& stream = *static_cast<DeviceStream*>(self);
  const std::span pcm(reinterpret_cast<float*>(bytes), size / sizeof(float));
  if (stream.direction_ == Direction::kInput) {
    stream.client_.push(pcm);
  } else {
    stream.client_.pull(pcm, stream.talkers_);
  }
}

}  // namespace wilco::devices
