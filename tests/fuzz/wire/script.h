#pragma once

#include "libs/wire/packet.h"
#include "libs/wire/records.h"

namespace wilco::testing {

// Reads a fuzzer's input as steps: a byte to choose what to do, then data with a one-byte length.
class Script {
 public:
  explicit Script(Bytes input) : reader_(input) {}

  bool has_more() const { return !reader_.rest().empty(); }
  std::uint8_t byte() { return reader_.read<std::uint8_t>(); }
  Bytes data() {
    const std::size_t wanted = byte();
    return reader_.take(std::min(wanted, reader_.rest().size()));
  }

  // With a right header, to get past the framing often.
  ByteVector record() {
    const std::uint8_t type = byte();
    return wire::encode(type, as_text(data()));
  }

 private:
  wire::Reader reader_;
};

}  // namespace wilco::testing
