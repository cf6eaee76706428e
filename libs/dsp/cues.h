#pragma once

#include <cstdint>
#include <span>

namespace wilco::dsp {

// The sounds that open and close a radio transmission, at 48 kHz. They are made in integer arithmetic when
// the library is compiled, so they are the same bytes everywhere.
std::span<const std::int16_t> key_click();     // 15 ms.
std::span<const std::int16_t> squelch_tail();  // 120 ms.

}  // namespace wilco::dsp
