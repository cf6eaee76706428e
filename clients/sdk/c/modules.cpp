// The optional modules: files, settings as YAML, stations and devices.

#include "clients/sdk/c/handles.h"
#include "clients/sdk/c/packer.h"
#include "libs/model/paths.h"
#include "wilco/devices.h"
#include "wilco/files.h"
#include "wilco/settings_file.h"
#include "wilco/station.h"

using namespace wilco;
using namespace wilco::c;

static_assert(WILCO_STATION_RETRYING == number(sdk::StationState::kRetrying));
static_assert(WILCO_DEVICE_UNAVAILABLE == number(sdk::DeviceState::kUnavailable));

struct wilco_wav_writer {
  sdk::WavWriter value;
  int channels;
};

// In this order, so that the devices close first.
struct wilco_devices {
  std::shared_ptr<sdk::Client> client;
  std::unique_ptr<CallbackSink> sink;
  std::unique_ptr<sdk::Devices> value;
};

namespace {

std::filesystem::path need_path(const char* path) {
  return model::path_from_utf8(need_text(path, "the path"));
}

const wilco_device_status* pack_device(const sdk::DeviceStatus& status) {
  return Packer::pack([&](Packer& packer) {
    const auto convert = [&](const std::string& name) { return packer.text(name); };
    return wilco_device_status{.name = packer.text(status.name),
                               .message = packer.text(status.message),
                               .available = packer.array(status.available, convert),
                               .available_count = status.available.size(),
                               .state = number(status.state)};
  });
}

}  // namespace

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

wilco_result wilco_settings_parse(const char* yaml, wilco_settings** settings) {
  return make_handle(settings, [&] { return value_of(sdk::parse_settings(need_text(yaml, "the text"))); });
}

const wilco_text* wilco_settings_format(const wilco_settings* settings) {
  return guarded_copy([&] { return pack_text(sdk::format_settings(settings_of(settings))); });
}

wilco_result wilco_settings_load(const char* path, wilco_settings** settings) {
  return make_handle(settings, [&] { return value_of(sdk::load_settings(need_path(path))); });
}

wilco_result wilco_settings_save(const wilco_settings* settings, const char* path) {
  return guarded([&] { value_of(sdk::save_settings(settings_of(settings), need_path(path))); });
}

wilco_result wilco_station_open(const char* url, wilco_source** station) {
  return make_handle(station, [&] { return value_of(sdk::Station::open(need_text(url, "the URL"))); });
}

const wilco_station_status* wilco_station_get_status(const wilco_source* station) {
  return guarded_copy([&] {
    const auto* real = dynamic_cast<const sdk::Station*>(need(station, "the station").value.get());
    if (real == nullptr) throw Failure{WILCO_ERROR_INVALID_ARGUMENT, "the source is not a station"};
    const sdk::StationStatus status = real->status();
    return Packer::pack([&](Packer& packer) {
      return wilco_station_status{packer.text(status.error), number(status.state)};
    });
  });
}

void wilco_device_options_init(wilco_device_options* options) {
  if (options == nullptr) return;
  const sdk::DeviceOptions usual;
  *options = {usual.input, usual.output, static_cast<std::int32_t>(usual.output_block.count())};
}

wilco_result wilco_devices_open(wilco_client* client, const wilco_device_options* options,
                                wilco_devices** devices) {
  return make_handle(devices, [&] {
    wilco_device_options chosen;
    wilco_device_options_init(&chosen);
    if (options != nullptr) chosen = *options;
    auto sink = std::make_unique<CallbackSink>(chosen.on_talker, chosen.user);
    auto opened = value_of(sdk::Devices::open(
        client_of(client), {.input = chosen.input != 0,
                            .output = chosen.output != 0,
                            .output_block = std::chrono::milliseconds(chosen.output_block_ms),
                            .talkers = sink->if_any()}));
    return wilco_devices{client->value, std::move(sink), std::move(opened)};
  });
}

const wilco_device_status* wilco_devices_input(const wilco_devices* devices) {
  return guarded_copy([&] { return pack_device(need(devices, "the devices handle").value->input()); });
}

const wilco_device_status* wilco_devices_output(const wilco_devices* devices) {
  return guarded_copy([&] { return pack_device(need(devices, "the devices handle").value->output()); });
}

void wilco_devices_destroy(wilco_devices* devices) { delete devices; }
