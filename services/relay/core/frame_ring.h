#pragma once

#include <boost/intrusive_ptr.hpp>
#include <memory_resource>

#include "libs/wire/records.h"

namespace wilco::relay {

// A frame as a downlink record, but for the handle, which is each listener's own. The ring and the bundles
// that are waiting to carry it share it, and the last of them frees it.
class StoredFrame {
 public:
  explicit StoredFrame(std::pmr::memory_resource* memory) : memory_(memory) {}

  void assign(const wire::FrameRecord& frame) {
    wire::Writer writer(record_);
    wire::put_record(writer, frame);
    size_ = static_cast<std::uint16_t>(writer.size());
  }
  std::uint16_t size() const { return size_; }
  bool is_shared() const { return references_ > 1; }

  // Returns the end of what it wrote.
  std::uint8_t* write(wire::Handle handle, std::uint8_t* out) const {
    std::memcpy(out, record_.data(), size_);
    wire::set_handle(out, handle);
    return out + size_;
  }

 private:
  friend void intrusive_ptr_add_ref(StoredFrame* frame) { ++frame->references_; }
  friend void intrusive_ptr_release(StoredFrame* frame) {
    if (--frame->references_ == 0) std::pmr::polymorphic_allocator<>(frame->memory_).delete_object(frame);
  }

  std::pmr::memory_resource* memory_;
  std::uint32_t references_ = 0;
  std::uint16_t size_ = 0;
  std::array<std::uint8_t, wire::kFrameHeaderBytes + model::kMaxFrameBytes> record_;
};

using SharedFrame = boost::intrusive_ptr<StoredFrame>;

// A transmission's latest frames, each kept once however many listen.
class FrameRing {
 public:
  explicit FrameRing(std::pmr::memory_resource* memory) : memory_(memory) {}

  // Takes the place of the oldest, which lives on if a bundle is still waiting with it. The handle is 0.
  const SharedFrame& push(const wire::FrameRecord& frame) {
    SharedFrame& slot = slots_[pushed_++ % slots_.size()];
    if (!slot || slot->is_shared())
      slot = std::pmr::polymorphic_allocator<>(memory_).new_object<StoredFrame>(memory_);
    slot->assign(frame);
    return slot;
  }

 private:
  std::pmr::memory_resource* memory_;
  std::array<SharedFrame, 4> slots_;
  std::size_t pushed_ = 0;
};

}  // namespace wilco::relay
