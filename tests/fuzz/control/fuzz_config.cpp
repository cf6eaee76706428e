// Net tables, credentials and durations.

#include <cstdlib>

#include "libs/config/credentials.h"
#include "libs/config/duration.h"
#include "libs/config/net_table.h"
#include "libs/model/limits.h"

namespace {

void read_as_each_format(const std::string& text) {
  using namespace wilco;
  const auto root = config::parse_yaml(text, "fuzz.yaml");
  if (!root.ok()) return;
  const auto nets = config::read_net_file(*root);
  if (nets.ok() && !model::validate(*nets, model::kMaxNetsOnWire).ok()) std::abort();
  std::ignore = config::read_credentials(*root);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(wilco::as_text({data, size}));
  read_as_each_format(text);
  read_as_each_format("nets:\n- id: a\n  kind: private\n  " + text);
  read_as_each_format("key: k\naddress: " + text);
  const auto duration = wilco::config::parse_duration(text);
  if (duration.ok() && *duration <= wilco::Duration::zero()) std::abort();
  return 0;
}
