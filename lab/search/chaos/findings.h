// What a run of chaos saw, and whether Kafka would have done the same. No I/O.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/explain/audit/audit.h"
#include "lab/search/chaos/usage.h"

namespace brokerlab::lab {

// Something that happened, after which Kafka no longer promises to have a partition's records.
struct LossRisk {
  enum class Kind { kUncleanElection, kLostDisk };
  Kind kind = Kind::kLostDisk;
  Instant time;
  TopicPartition partition;
  BrokerId broker = kNoBroker;
  std::optional<Offset> led_from;  // Its log end when it next became the leader, if it did.
};

struct ChaosFinding {
  std::string about;  // lost, duplicated, reordered, unread, refused, differ, crash or stuck
  std::string text;
  std::string cause;  // The cause, if it is one that Kafka allows. Without one the run has failed.
};

struct ChaosRecord {
  std::uint64_t seed = 0;
  Duration took{};
  std::map<std::string_view, std::int64_t> faults;  // By kind.
  std::int64_t refused = 0;                         // How many lines were refused.
  std::int64_t writers_replaced = 0;
  std::int64_t recoveries = 0;
  Duration longest_recovery{};
  std::vector<Audit> audits;
  std::int64_t partitions_compared = 0;
  UsageHistory usage;
  std::vector<ChaosFinding> findings;

  [[nodiscard]] std::int64_t fault_count() const;
  [[nodiscard]] bool passed() const;
};

// `unread` are the acknowledged records that the group's reader was not given.
[[nodiscard]] std::vector<ChaosFinding> judge_audit(const Audit& audit,
                                                    const std::vector<RecordId>& unread,
                                                    const std::vector<LossRisk>& risks);
[[nodiscard]] ChaosFinding judge_difference(const TopicPartition& partition,
                                            const std::vector<LossRisk>& risks);

[[nodiscard]] Output show_chaos(const ChaosRecord& record);

}  // namespace brokerlab::lab
