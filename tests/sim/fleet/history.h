#pragma once

#include <memory>

#include "tests/oracle/oracle.h"
#include "tests/sim/fleet/cluster.h"
#include "tests/sim/world/client.h"

namespace wilco::sim {

// One room's life under random faults and calls of the API, with every delivered frame checked against the
// oracle.
//
// "Applied" holds for a relay that is cut off from control provided that its players can ask another. So the
// faults that keep players from relays never overlap with a cut-off relay that is serving. All others mix.
class History {
 public:
  struct Totals {
    std::uint64_t frames = 0;
    std::uint64_t writes_applied = 0;
    std::uint64_t faults = 0;
    std::uint64_t hindrances = 0;  // Those of them that kept players from relays.
    std::uint64_t shared_names = 0;
    std::uint64_t connections = 0;
  };

  History(std::uint64_t seed, Totals& totals);

  // Returns what went wrong, with the story so far; or nothing.
  std::optional<std::string> run();

 private:
  struct Player {
    std::string name;
    int session = 0;  // The oracle's number for it. Zero while the player has none.
    wire::Token token;
    std::unique_ptr<Client> client;
  };
  struct Session {
    std::string player;
    int number = 0;
  };
  struct Write {
    oracle::Oracle state;
    model::Revision revision{};
    Time applied_at = kNever;
  };

  void make_call(const oracle::Call& call);
  void start_client(Player& player);
  void note_applied();
  void inject_fault();
  Cluster::Node& pick_relay();
  void fail_relay(Cluster::Node& node);
  void hinder_players(Player& player);
  void hinder_one(Player& player, std::set<model::Address> ClientNetwork::* losses,
                  const model::Address& relay, Duration time);
  void talk();
  void check(const Session& listener, const Utterance& utterance);
  void end_name_clash();
  void check_recovery();
  void note(const std::string& line);

  Totals& totals_;
  World world_;
  Cluster cluster_;
  oracle::CallMaker calls_;
  std::vector<Player> players_;
  std::vector<std::unique_ptr<Client>> former_clients_;  // Those of ended sessions keep trying.
  std::map<std::uint32_t, Session> sessions_;            // By client.
  std::vector<Write> writes_;
  std::size_t applied_ = 0;  // How many of them.
  int hindrances_ = 0;       // Those in force.
  Time began_at_;
  std::string story_;
  std::optional<std::string> failure_;
};

}  // namespace wilco::sim
