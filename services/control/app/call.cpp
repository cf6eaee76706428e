#include "services/control/app/call.h"

#include <google/protobuf/arena.h>

#include <array>
#include <utility>

#include "libs/rpc/channel.h"

namespace wilco::control {

bool Call::parse(grpc::ByteBuffer* bytes, Message& request) {
  const Status status = [&]() -> Status {
    const google::protobuf::Descriptor& type = *request.GetDescriptor();
    if (bytes == nullptr) return rpc::malformed_request(type);
    WILCO_TRY(rpc::decompress(*bytes, most_request_bytes_));
    WILCO_TRY(rpc::check_parsed_size(*bytes, type));
    if (!rpc::from_bytes(*bytes, request)) return rpc::malformed_request(type);
    bytes->Clear();
    return check_ ? check_(request) : Status();
  }();
  if (!status.ok()) fail(status.error());
  return status.ok();
}

std::string_view Call::header(const char* name) const {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

void Call::identify(const std::string& key) const {
  if (!gone_ && observer_.identified) observer_.identified(key);
}

void Call::read(std::function<void(grpc::ByteBuffer*)> done) {
  if (is_over()) return;
  reading_ = true;
  stream.Read(&incoming_, loop_.tag([self = shared_from_this(), done = std::move(done)](bool ok) {
    self->reading_ = false;
    grpc::ByteBuffer message;
    message.Swap(&self->incoming_);
    if (ok && !self->gone_ && self->observer_.received) self->observer_.received(message.Length());
    if (!self->is_over()) done(ok ? &message : nullptr);
  }));
}

void Call::read_all(const Message& kind, std::function<void(const Message&)> each,
                    std::function<void()> last) {
  read([this, &kind, each = std::move(each), last = std::move(last)](grpc::ByteBuffer* bytes) mutable {
    if (bytes == nullptr) return last();
    // A large room's positions are thousands of small objects, which the heap would scatter.
    alignas(std::max_align_t) std::array<char, 16'384> first_block;
    google::protobuf::ArenaOptions options;
    options.initial_block = first_block.data();
    options.initial_block_size = first_block.size();
    options.start_block_size = options.max_block_size = 4 * first_block.size();
    google::protobuf::Arena arena(options);
    Message& message = *kind.New(&arena);
    if (!parse(bytes, message)) return;
    each(message);
    read_all(kind, std::move(each), std::move(last));
  });
}

void Call::write(grpc::ByteBuffer message) {
  if (is_over()) return;
  set_backlog(backlog_ + message.Length());
  outgoing_.emplace_back().Swap(&message);
  send_next();
}

void Call::write(const Message& message) { write(rpc::to_bytes(message)); }

void Call::finish(grpc::Status status) {
  if (is_over()) return;
  status_ = std::move(status);
  send_next();
}

void Call::reply(const Message& message) {
  if (is_over()) return;
  outgoing_.push_back(rpc::to_bytes(message));
  set_backlog(backlog_ + outgoing_.back().Length());
  finish(grpc::Status::OK);
}

void Call::fail(const Error& error) { finish(rpc::to_grpc(error)); }

void Call::abort(const Error& error) {
  if (is_over()) return;
  fail(error);
  if (backlog_ > 0) context.TryCancel();
}

void Call::set_backlog(std::size_t bytes) {
  if (unsent_total_) *unsent_total_ = *unsent_total_ - backlog_ + bytes;
  backlog_ = bytes;
}

void Call::send_next() {
  if (sending_since_ != kNever || gone_ || (outgoing_.empty() && !status_)) return;
  sending_since_ = std::chrono::steady_clock::now();
  if (status_ && outgoing_.size() <= (status_->ok() ? 1 : 0)) {
    void* const tag = loop_.tag([self = shared_from_this()](bool /*ok*/) { self->set_backlog(0); });
    if (outgoing_.empty()) return stream.Finish(*status_, tag);
    return stream.WriteAndFinish(outgoing_.front(), {}, *status_, tag);
  }
  const std::size_t size = outgoing_.front().Length();
  stream.Write(outgoing_.front(), loop_.tag([this, self = shared_from_this(), size](bool ok) {
    if (!ok) return context.TryCancel();
    sending_since_ = kNever;
    outgoing_.pop_front();
    set_backlog(backlog_ - std::min(backlog_, size));
    send_next();
    if (!is_over() && outgoing_.empty() && drained_) drained_();
  }));
}

void Call::note_gone() {
  gone_ = true;
  drained_ = {};
  set_backlog(0);
  for (const auto& ending : std::exchange(endings_, {})) ending();
}

}  // namespace wilco::control
