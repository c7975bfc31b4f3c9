// Fits loosely typed words to the parameters of a command: `broker 1` for `1`, `--topic t` for `t`,
// `3 partitions` for `--partitions 3`. It reads the command's definition, so it knows a new command
// without being told.
#pragma once
#include <vector>

#include "lab/command/advice/advice.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// Whole commands that `words`, which follow the command's name, could stand for. The most likely is
// first. Each value has the right form, but the caller must check the command as a whole.
[[nodiscard]] std::vector<CommandWords> fittings(const Command& command, const CommandWords& words);

// The id in "broker2", "kafka-2", "b2", "#2" or "localhost:29092", or "" if it names no broker.
[[nodiscard]] std::string broker_id_in(const std::string& word);

}  // namespace brokerlab::lab
