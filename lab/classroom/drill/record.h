// What a drill saw, and the verdict that follows from it.
#pragma once
#include <cstdint>
#include <optional>
#include <set>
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
  std::string advice;  // For a program that skips values of this phase.
  std::vector<DrillValue> values;
};

// What the brokers noted about a producer's writes.
struct DrillWrites {
  std::set<std::int16_t> acks;        // Of the writes that they acknowledged, or took with acks=0.
  std::int64_t lost_with_acks_1 = 0;  // These two count acknowledged records.
  std::int64_t lost_with_acks_all = 0;
  bool is_lost_known = true;  // If not, the counts are lower bounds.
  std::int64_t min_isr = 1;   // The topic's min.insync.replicas.
};

struct DrillRecord {
  std::uint64_t seed = 0;
  std::vector<DrillPhase> phases;
  std::string stall;  // Why the drill was cut short, if the program made no progress.
  // How the program has written or printed its values in a form that the drill does not take.
  std::vector<std::string> format_problems;
  bool copies_are_known = true;       // False if the log has only records that we cannot recognise.
  std::string stray;                  // The first line that the program printed and was not given.
  std::optional<int> exit_status;     // Nothing if it had to be killed.
  std::string errors;                 // The last lines of its standard error.
  std::optional<Json> config;         // What became of the file of --config.
  std::optional<DrillWrites> writes;  // Nothing for a consumer, or if the notes cannot be read.
  std::vector<std::string> copied_though_aborted;  // For a processor.
  std::vector<std::string> untested;               // Sentences on what a phase could not test.
};

struct DrillVerdict {
  // The reasons for failing. If all three lists are empty, the program passes.
  std::vector<std::string> misformed;
  std::vector<std::string> unsafe;
  std::vector<std::string> stuck;

  [[nodiscard]] bool passed() const { return misformed.empty() && unsafe.empty() && stuck.empty(); }
};

}  // namespace brokerlab::lab
