// What a drill saw, and the verdict that follows from it.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/command/console.h"

namespace brokerlab::lab {

struct DrillValue {
  std::string text;
  bool confirmed = false;  // The program has printed it.
  bool premature = false;  // The program printed it while no write could be safe.
  int copies = 0;          // In the leader's log.
};

// The values that were given during one fault, or in the time with no fault after it.
struct DrillPhase {
  std::string name;
  std::string story;
  bool calm = false;
  std::vector<DrillValue> values;
};

struct DrillRecord {
  std::uint64_t seed = 0;
  std::vector<DrillPhase> phases;
  std::string stall;               // Why the drill was cut short, if it was.
  std::string stray;               // The first line that the program printed and was not given.
  std::optional<int> exit_status;  // Nothing if it had to be killed.
};

struct DrillVerdict {
  // The reasons for failing. If both lists are empty, the program passes.
  std::vector<std::string> unsafe;
  std::vector<std::string> stuck;

  [[nodiscard]] bool passed() const { return unsafe.empty() && stuck.empty(); }
};

[[nodiscard]] DrillVerdict verdict_on(const DrillRecord& record, bool forbids_duplicates);
[[nodiscard]] Output show_drill(const Console& console, const DrillRecord& record,
                                const DrillVerdict& verdict);

}  // namespace brokerlab::lab
