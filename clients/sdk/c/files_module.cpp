// The module "files".

#include "clients/sdk/c/handles.h"
#include "wilco/files.h"

using namespace wilco;
using namespace wilco::c;

struct wilco_wav_writer {
  sdk::WavWriter value;
  int channels;
};

wilco_result wilco_sound_load(const char* path, wilco_sound** sound) {
  return make_handle(sound, [&] { return value_of(sdk::load_sound(need_path(path))); });
}

wilco_result wilco_wav_writer_create(const char* path, int32_t rate, int32_t channels,
                                     wilco_wav_writer** writer) {
  return make_handle(writer, [&] {
    return wilco_wav_writer{value_of(sdk::WavWriter::create(need_path(path), {rate, channels})), channels};
  });
}

wilco_result wilco_wav_writer_write(wilco_wav_writer* writer, const float* pcm, size_t samples) {
  return guarded([&] {
    wilco_wav_writer& file = need(writer, "the writer");
    value_of(file.value.write(need_frames(pcm, samples, file.channels)));
  });
}

void wilco_wav_writer_destroy(wilco_wav_writer* writer) { delete writer; }
