// What the checks conclude: a broken invariant, or a loss that Kafka admits it can have.
#pragma once
#include <optional>
#include <set>
#include <string>

namespace brokerlab::sim {

struct Violation {
  std::string invariant;  // As docs/testing.md names it.
  std::string text;
};

enum class LossCause {
  kUncleanElection,
  kLostDisk,
  kReplacedMove,
  kOldTruncation,
  kMissedTerm,
  kLastKnownLeader,
  kChangedMinimum,
  kLostMetadata,
  kMovedAwayButEligible
};

[[nodiscard]] inline std::string to_string(LossCause cause) {
  constexpr const char* kNames[] = {
      "an unclean election",
      "a replica that led after losing its disk or its unflushed data",
      "a reassignment that was replaced or cancelled",
      "truncation to the high watermark, as old Kafka did",
      "a leader that never heard that another had led in between",
      "the election of the last known leader, when no replica was eligible",
      "a change of min.insync.replicas that a leader had not yet heard of",
      "a controller that lost its disk, and committed metadata with it",
      "a replica that a move had deleted, and that stayed eligible"};
  return kNames[static_cast<int>(cause)];
}

struct CheckResults {
  void fail(std::string invariant, std::string text) {
    if (!violation) violation = {std::move(invariant), std::move(text)};
  }

  std::optional<Violation> violation;  // Only the first is kept.
  std::set<LossCause> losses;          // Each of these has lost a committed record.
};

}  // namespace brokerlab::sim
