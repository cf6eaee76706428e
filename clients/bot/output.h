#pragma once

// The bot's standard output: one JSON object a line, each flushed.

#include "wilco/events.h"

namespace wilco::bot {

// Only the kinds that the bot reports.
void print_event(const sdk::Event& event);
void print_stats(const sdk::Stats& stats);

}  // namespace wilco::bot
