// Prints a token for ann, of the red team. Both spellings of the header have to work, and together.
#include <wilco/game.h>

#include <iostream>

#include "clients/game/game.h"

int main(int /*argc*/, char** argv) {
  const auto voice = or_throw(wilco::game::Voice::open(argv[1]));
  voice->join("match", {.id = "ann", .team = "red"});
  voice->flush(std::chrono::seconds(30));
  for (const auto& event : voice->poll()) {
    if (event.kind == wilco::game::Event::Kind::kToken) std::cout << event.text;
  }
}
