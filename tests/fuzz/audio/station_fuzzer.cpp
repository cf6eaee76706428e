// A hostile station's bytes, through the decoders and into the feed.

#include "clients/sdk/stations/decoders.h"
#include "clients/sdk/stations/station_buffer.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wilco;
  static stations::StationBuffer feed;
  Bytes rest(data, size);
  const auto read = [&](MutableBytes out) {
    const std::size_t count = std::min(out.size(), rest.size());
    std::copy_n(rest.begin(), count, out.begin());
    rest = rest.subspan(count);
    return count;
  };
  feed.begin();
  (void)stations::decode_stream(rest.first(std::min(size, stations::kHeadBytes)), "audio/mpeg", read,
                                [](std::span<const float> stereo, int rate) { feed.write(stereo, rate); });
  return 0;
}
