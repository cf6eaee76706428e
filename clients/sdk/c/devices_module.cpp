// The module "devices".

#include "clients/sdk/c/handles.h"
#include "clients/sdk/c/packer.h"
#include "wilco/devices.h"

using namespace wilco;
using namespace wilco::c;

static_assert(WILCO_DEVICE_UNAVAILABLE == number(sdk::DeviceState::kUnavailable));

// In this order, so that the devices close first.
struct wilco_devices {
  std::shared_ptr<sdk::Client> client;
  std::unique_ptr<CallbackSink> sink;
  std::unique_ptr<sdk::Devices> value;
};

namespace {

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
