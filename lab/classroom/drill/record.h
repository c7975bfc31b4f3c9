// What a drill saw, and the verdict that follows from it.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lab/command/json.h"

namespace brokerlab::lab {

struct DrillValue {
  std::string text;
  int prints = 0;  // How often the program has printed it.

  // For a producer:
  int copies = 0;          // In the leader's log.
  bool premature = false;  // The program printed it while no write could be safe.

  // For a consumer:
  bool is_old = false;  // The program printed it before the clean stop that it has just had.
  bool is_repeated_when_old = false;
};

// The values that were given during one fault, or in the time with no fault after it.
struct DrillPhase {
  std::string name;
  std::string story;  // What the fault was. Empty if there was none.
  bool calm = false;
  std::string advice;  // For a consumer that skips values of this phase.
  std::vector<DrillValue> values;
};

struct DrillRecord {
  std::uint64_t seed = 0;
  std::vector<DrillPhase> phases;
  std::string stall;  // Why the drill was cut short, if the program made no progress.
  // How the program has written or printed its values in a form that the drill does not take.
  std::vector<std::string> format_problems;
  bool copies_are_known = true;    // False if the log has only records that we cannot recognise.
  std::string stray;               // The first line that the program printed and was not given.
  std::optional<int> exit_status;  // Nothing if it had to be killed.
  std::string errors;              // The last lines of its standard error.
  std::optional<Json> config;      // What became of the file of --config.
};

struct DrillVerdict {
  // The reasons for failing. If all three lists are empty, the program passes.
  std::vector<std::string> misformed;
  std::vector<std::string> unsafe;
  std::vector<std::string> stuck;

  [[nodiscard]] bool passed() const { return misformed.empty() && unsafe.empty() && stuck.empty(); }
};

}  // namespace brokerlab::lab
