#pragma once

#include <optional>
#include <vector>

#include "clients/sdk/link/connection.h"
#include "clients/sdk/link/search.h"

namespace wilco::link {

// Decides when to look for the room, whom to ask, and what to make of the answers.
class Locator {
 public:
  Locator(wire::Token token, Network& network, crypto::Random& random);

  // `current` is the newest connection, or null.
  void poll(const Connection* current, Time now);
  Time next_deadline(const Connection* current) const;

  void on_path(const Route& route, PathId path, Time now);
  // Returns the answer if it is a refusal for good.
  std::optional<wire::Answer> on_answer(Connection* current, PathId path, Bytes datagram, Time now);
  std::optional<Search::Handshake> on_welcome(PathId path, Bytes datagram, Time now);
  void on_move(const wire::Move& move);
  void on_fleet(const wire::Fleet& fleet);
  void on_briefed() { has_joined_ = true; }
  void stop() { search_.reset(); }
  wire::Token refreshed_token() const;

  // Why a first join has failed, once it has. A client that has been in the room never gives up.
  std::optional<std::string> gave_up(Time now) const;

 private:
  enum class Motive : std::uint8_t { kNone, kBackToUdp, kSecondOpinion, kMove, kNoAnswer };

  Motive motive(const Connection* current, Time now) const;
  void start(Motive motive, const Connection* current, Time now);
  void rest(Time now);
  void add_others(std::vector<model::Address>& addresses, std::size_t count, const model::Address* except);
  void on_offer(Connection* current, const Search::Reply& offer, Time now);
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
  Motive motive_ = Motive::kNone;  // Of the search, or of the rest after it.
  Time rest_until_{};
  int failed_rounds_ = 0;
  Time began_at_ = kNever;
  bool answered_ = false;
  bool has_joined_ = false;
};

}  // namespace wilco::link
