// The module "settings".

#include "clients/sdk/c/handles.h"
#include "clients/sdk/c/packer.h"
#include "wilco/settings_file.h"

using namespace wilco;
using namespace wilco::c;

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
