#pragma once

#include <functional>
#include <string_view>

#include "libs/model/basics.h"
#include "libs/model/result.h"

namespace wilco::stations {

// Gives at least one byte, or 0 at the end.
using ReadBytes = std::function<std::size_t(MutableBytes)>;
// Takes interleaved stereo. The rate may change from one call to the next.
using TakePcm = std::function<void(std::span<const float> stereo, int rate)>;

// How much of a stream's start tells its format.
inline constexpr std::size_t kHeadBytes = 64;

// Decodes until the bytes run out. `head` is their start, still unread.
Status decode_stream(Bytes head, std::string_view content_type, const ReadBytes& read, const TakePcm& take);

}  // namespace wilco::stations
