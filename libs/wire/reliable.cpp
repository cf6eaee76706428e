#include "libs/wire/reliable.h"

#include <utility>

namespace wilco::wire {
namespace {

constexpr std::size_t kChunkBytes = 1000;
constexpr std::size_t kChunksInFlight = 8;
constexpr std::chrono::milliseconds kRetransmitStep{150};
constexpr int kMaxRetransmitSteps = 6;

}  // namespace

void ReliableSender::enqueue(ByteVector message) {
  for (std::size_t i = 1; i < queue_.size(); ++i) {
    if (queue_[i][0] == message[0]) {
      queue_[i] = std::move(message);
      return;
    }
  }
  queue_.push_back(std::move(message));
}

bool ReliableSender::holds(MessageType type) const {
  return std::ranges::contains(queue_, type,
                               [](const ByteVector& message) { return MessageType{message[0]}; });
}

std::size_t ReliableSender::chunk_count() const {
  return queue_.empty() ? 0 : (queue_.front().size() + kChunkBytes - 1) / kChunkBytes;
}

bool ReliableSender::may_send() const {
  return sent_ < std::min(chunk_count(), acknowledged_ + kChunksInFlight);
}

std::optional<Chunk> ReliableSender::next_chunk(Time now) {
  if (now >= retransmit_at_) {
    sent_ = acknowledged_;
    retransmits_ = std::min(retransmits_ + 1, kMaxRetransmitSteps);
  }
  if (!may_send()) return std::nullopt;
  retransmit_at_ = now + kRetransmitStep * std::max(retransmits_, 1);
  const Bytes rest = Bytes(queue_.front()).subspan(sent_ * kChunkBytes);
  const auto number = static_cast<std::uint16_t>(first_number_ + sent_++);
  return Chunk{number, rest.size() <= kChunkBytes, {rest.first(std::min(rest.size(), kChunkBytes))}};
}

void ReliableSender::on_ack(const Ack& ack) {
  const std::size_t count = static_cast<std::uint16_t>(ack.next - first_number_);
  if (count <= acknowledged_ || count > chunk_count()) return;
  acknowledged_ = count;
  sent_ = std::max(sent_, count);
  retransmits_ = 0;
  if (count < chunk_count()) return;
  queue_.erase(queue_.begin());
  first_number_ = ack.next;
  acknowledged_ = sent_ = 0;
  retransmit_at_ = kNever;
}

Time ReliableSender::next_deadline() const { return may_send() ? Time{} : retransmit_at_; }

std::optional<ReliableReceiver::Message> ReliableReceiver::on_chunk(const Chunk& chunk) {
  if (static_cast<std::uint16_t>(chunk.number - next_) >= kChunksInFlight) return std::nullopt;
  early_.try_emplace(chunk.number, Piece{{chunk.data.bytes.begin(), chunk.data.bytes.end()}, chunk.last});
  while (const auto next = early_.extract(next_)) {
    ++next_;
    const Piece& piece = next.mapped();
    overflowed_ = overflowed_ || assembly_.size() + piece.data.size() > max_bytes_;
    if (!overflowed_) assembly_.insert(assembly_.end(), piece.data.begin(), piece.data.end());
    if (piece.last) return take_message();
  }
  return std::nullopt;
}

std::optional<ReliableReceiver::Message> ReliableReceiver::take_message() {
  // The next message is not sent until this one is acknowledged.
  early_.clear();
  ByteVector whole = std::exchange(assembly_, {});
  if (std::exchange(overflowed_, false) || whole.empty()) return std::nullopt;
  const auto type = static_cast<MessageType>(whole.front());
  whole.erase(whole.begin());
  return Message{type, std::move(whole)};
}

}  // namespace wilco::wire
