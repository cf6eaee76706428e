#pragma once

#include <memory>

#include "tests/sim/fleet/cluster.h"
#include "tests/sim/world/client.h"
#include "tests/support/brute_force.h"

namespace wilco::sim {

// One room's life under random faults and moderation, with every delivered frame checked.
class History {
 public:
  struct Totals {
    std::uint64_t frames = 0;
    std::uint64_t writes_applied = 0;
    std::uint64_t faults = 0;
    std::uint64_t connections = 0;
  };

  History(std::uint64_t seed, Totals& totals);

  // Returns what went wrong, with the story so far; or nothing.
  std::optional<std::string> run();

 private:
  struct Player {
    std::string name;
    std::string session;  // Its key in the model. Empty while it is kicked.
    wire::Token token;
    std::unique_ptr<Client> client;
    bool muted = false;
  };
  struct Write {
    testing::BruteForce state;
    model::Revision revision{};
    Time applied_at = kNever;
  };

  void admit(Player& player);
  void start_client(Player& player);
  void moderate();
  bool write(const std::string& what, const std::function<Status(control::World&)>& command,
             const std::function<void(testing::BruteForce&)>& effect);
  void note_applied();
  void inject_fault();
  void fail_relay(Cluster::Node& node);
  void talk();
  void check(const std::string& listener, const Utterance& utterance);
  void check_recovery();
  model::Session random_situation(const std::string& player);
  void note(const std::string& line);

  Totals& totals_;
  World world_;
  Cluster cluster_;
  std::vector<Player> players_;
  std::vector<std::unique_ptr<Client>> former_clients_;  // Those of ended sessions keep trying.
  std::map<std::uint32_t, std::string> sessions_;        // By client.
  std::vector<Write> writes_;
  std::size_t applied_ = 0;  // How many of them.
  int admissions_ = 0;
  Time began_at_;
  std::string story_;
  std::optional<std::string> failure_;
};

}  // namespace wilco::sim
