#pragma once

#include <map>
#include <optional>
#include <vector>

#include "libs/wire/messages.h"
#include "libs/wire/records.h"

namespace wilco::wire {

// Messages that must arrive, in order, as chunks that any packet can carry. Voice never waits for them.
class ReliableSender {
 public:
  // Replaces a waiting message of the same type, which bounds the queue.
  template <typename Message>
  void send(const Message& message) {
    enqueue(encode(Message::kType, message));
  }

  // Call until it is empty. The chunk's data lasts until the next change.
  std::optional<Chunk> next_chunk(Time now);
  void on_ack(const Ack& ack);
  // When next_chunk() will next have something.
  Time next_deadline() const;
  // Makes the message in flight due again without waiting for the timer, if it is a single chunk.
  void retransmit_one() {
    if (chunk_count() == 1) sent_ = 0;
  }
  bool is_idle() const { return queue_.empty(); }
  // Whether a message of this type has yet to be acknowledged.
  bool holds(MessageType type) const;

 private:
  void enqueue(ByteVector message);
  std::size_t chunk_count() const;
  bool may_send() const;

  std::vector<ByteVector> queue_;   // The first is in flight.
  std::uint16_t first_number_ = 0;  // Of its first chunk.
  std::size_t acknowledged_ = 0;    // Chunks of it.
  std::size_t sent_ = 0;
  int retransmits_ = 0;
  Time retransmit_at_ = kNever;
};

class ReliableReceiver {
 public:
  struct Message {
    MessageType type;
    ByteVector body;
  };

  // A longer message is acknowledged and dropped.
  explicit ReliableReceiver(std::size_t max_message_bytes) : max_bytes_(max_message_bytes) {}

  // Send ack() after every chunk.
  std::optional<Message> on_chunk(const Chunk& chunk);
  Ack ack() const { return {next_}; }

 private:
  struct Piece {
    ByteVector data;
    bool last;
  };

  std::optional<Message> take_message();

  std::size_t max_bytes_;
  std::map<std::uint16_t, Piece> early_;
  std::uint16_t next_ = 0;
  bool overflowed_ = false;
  ByteVector assembly_;
};

}  // namespace wilco::wire
