#pragma once

#include <optional>
#include <vector>

#include "clients/sdk/link/relay_connection.h"
#include "clients/sdk/link/search.h"

namespace wilco::link {

// Decides when to look for the room, whom to ask, and what to make of the answers. It is idle, or runs a
// Search, or rests between two. Why it searches is its reason, in rising order of urgency:
//
//   back to UDP      The connection is over TCP, and UDP may work again.
//   second opinion   The relay has lost control, so only another would know of a newer placement.
//   move             A newer placement is known.
//   no answer        There is no connection, or it is doubtful.
//
// A more urgent reason starts a new search at once. Invariant: it never acts on an epoch below the highest
// that it has heard of, so a relay that is cut off can neither win it back nor send it away.
class Locator {
 public:
  Locator(wire::Token token, Network& network, crypto::Random& random);

  // `current` is the newest connection, or null.
  void poll(const RelayConnection* current, Time now);
  Time next_deadline(const RelayConnection* current) const;

  void on_path(const Route& route, PathId path, Time now);
  // Returns the answer if it is a refusal for good.
  std::optional<wire::Answer> on_answer(RelayConnection* current, PathId path, Bytes datagram, Time now);
  std::optional<Search::Handshake> on_welcome(PathId path, Bytes datagram, Time now);
  void on_move(const wire::Move& move);
  void on_fleet(const wire::FleetStatus& fleet);
  void on_briefed() { has_joined_ = true; }
  void stop() { search_.reset(); }
  wire::Token refreshed_token() const;

  // Why a first join has failed, once it has. A client that has been in the room never gives up.
  std::optional<std::string> gave_up(Time now) const;

 private:
  enum class SearchReason : std::uint8_t { kNone, kBackToUdp, kSecondOpinion, kMove, kNoAnswer };

  SearchReason reason(const RelayConnection* current, Time now) const;
  void start(SearchReason reason, const RelayConnection* current, Time now);
  void rest(Time now);
  void add_others(std::vector<model::Address>& addresses, std::size_t count, const model::Address* except);
  void on_offer(RelayConnection* current, const Search::Reply& offer, Time now);
  Time give_up_at() const;

  wire::Token token_;
  Network& network_;
  crypto::Random& random_;
  std::uint64_t instance_;
  std::vector<model::Address> entries_;  // The fleet's addresses, then the token's, then earlier ones.
  std::size_t current_entries_ = 0;      // How many are the fleet's,
  std::size_t recent_entries_;           // and how many the fleet's or the token's.
  std::size_t next_entry_ = 0;
  std::vector<model::Address> home_;  // Where the room was last said to be.
  model::Epoch epoch_{};              // The highest heard of.
  std::optional<Search> search_;
  SearchReason reason_ = SearchReason::kNone;  // Of the search, or of the rest after it.
  Time rest_until_{};
  int failed_rounds_ = 0;
  Time began_at_ = kNever;
  bool answered_ = false;
  bool has_joined_ = false;
};

}  // namespace wilco::link
