#include "clients/sdk/c/handles.h"
#include "clients/sdk/c/packer.h"

using namespace wilco;
using namespace wilco::c;

wilco_result wilco_settings_create(const wilco_settings* from, wilco_settings** settings) {
  return make_handle(settings, [&] { return from != nullptr ? from->value : sdk::Settings{}; });
}

void wilco_settings_destroy(wilco_settings* settings) { delete settings; }

wilco_result wilco_settings_set(wilco_settings* settings, const char* key, const char* value) {
  return guarded([&] {
    value_of(need(settings, "the settings handle")
                 .value.set(need_text(key, "the key"), need_text(value, "the value")));
  });
}

const wilco_text* wilco_settings_get(const wilco_settings* settings, const char* key) {
  return guarded_copy(
      [&] { return pack_text(value_of(settings_of(settings).get(need_text(key, "the key")))); });
}

const wilco_setting_list* wilco_settings_entries(const wilco_settings* settings) {
  return guarded_copy([&] {
    const auto entries = settings_of(settings).entries();
    return Packer::pack([&](Packer& packer) {
      const auto convert = [&](const sdk::Settings::Entry& entry) {
        return wilco_setting{packer.text(entry.key), packer.text(entry.value)};
      };
      return wilco_setting_list{packer.array(entries, convert), entries.size()};
    });
  });
}

wilco_bool wilco_settings_equal(const wilco_settings* a, const wilco_settings* b) {
  return a != nullptr && b != nullptr && a->value == b->value;
}

wilco_result wilco_client_settings(const wilco_client* client, wilco_settings** settings) {
  return make_handle(settings, [&] { return client_of(client).settings(); });
}

const wilco_text* wilco_client_get(const wilco_client* client, const char* key) {
  return guarded_copy([&] { return pack_text(value_of(client_of(client).get(need_text(key, "the key")))); });
}

wilco_result wilco_client_set_settings(wilco_client* client, const wilco_settings* settings) {
  return guarded([&] { value_of(client_of(client).set_settings(settings_of(settings))); });
}

wilco_result wilco_client_set(wilco_client* client, const char* key, const char* value) {
  return guarded(
      [&] { value_of(client_of(client).set(need_text(key, "the key"), need_text(value, "the value"))); });
}
