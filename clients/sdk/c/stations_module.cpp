// The module "stations".

#include "clients/sdk/c/handles.h"
#include "clients/sdk/c/packer.h"
#include "wilco/station.h"

using namespace wilco;
using namespace wilco::c;

static_assert(WILCO_STATION_RETRYING == number(sdk::StationState::kRetrying));

wilco_result wilco_station_open(const char* url, wilco_source** station) {
  return make_handle(station, [&] { return value_of(sdk::Station::open(need_text(url, "the URL"))); });
}

const wilco_station_status* wilco_station_get_status(const wilco_source* station) {
  return guarded_copy([&] {
    const auto* real = dynamic_cast<const sdk::Station*>(need(station, "the station").value.get());
    if (real == nullptr) throw CallFailure{WILCO_ERROR_INVALID_ARGUMENT, "the source is not a station"};
    const sdk::StationStatus status = real->status();
    return Packer::pack([&](Packer& packer) {
      return wilco_station_status{packer.text(status.error), number(status.state)};
    });
  });
}
