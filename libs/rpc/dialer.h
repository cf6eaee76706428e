#pragma once

#include <memory>
#include <stop_token>

#include "libs/model/address.h"
#include "libs/model/result.h"

namespace wilco::rpc {

// Finds which IP address of a name takes connections, so that gRPC can be given that one.
//
// gRPC tries a name's addresses one after another, and gives a dead one 20 s. This starts the next after
// 250 ms, as RFC 8305 has it. The name is looked up in the background, for as long as its servers take, and
// the last answer is used meanwhile. So a dead name server delays only the first call.
class Dialer {
 public:
  explicit Dialer(model::Address address);

  // Blocks for a few seconds at most, and hardly at all once `stop` is requested. Each call begins with
  // another of the addresses, since one may take connections and still be of no use.
  Result<model::Address> dial(const std::stop_token& stop);
  const model::Address& address() const { return address_; }

 private:
  struct NameLookup;

  model::Address address_;
  std::shared_ptr<NameLookup> lookup_;  // Its thread may outlive this.
  std::size_t calls_ = 0;
};

}  // namespace wilco::rpc
