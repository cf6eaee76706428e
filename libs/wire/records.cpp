#include "libs/wire/records.h"

namespace wilco::wire {

std::optional<RawRecord> take_record(Bytes& records) {
  Reader reader(records);
  const auto first = reader.read<std::uint8_t>();
  const auto second = reader.read<std::uint16_t>();
  RawRecord record{static_cast<RecordType>(first)};
  if (first < static_cast<std::uint8_t>(RecordType::kFrame)) {
    record.body = reader.take(second);
  } else {
    const std::size_t length = (first & 0x3fU) << 3 | second >> 13;
    reader.take(sizeof(FrameRecord::sequence) + length);
    record = {RecordType::kFrame, records.first(records.size() - reader.rest().size())};
  }
  records = reader.rest();
  if (!reader.ok()) return std::nullopt;
  return record;
}

std::optional<FrameRecord> decode_frame(Bytes body) {
  Reader reader(body);
  FrameRecord frame;
  frame.resumes = (reader.read<std::uint8_t>() & 0x40) != 0;
  frame.handle = Handle{static_cast<std::uint16_t>(reader.read<std::uint16_t>() & kHandleMask)};
  reader(frame.sequence);
  frame.payload = reader.rest();
  if (!is_frame_size(frame.payload.size())) return std::nullopt;
  return frame;
}

}  // namespace wilco::wire
