// What really holds in a simulated cluster at one moment. It is read from the brokers' own objects
// and from their drives, and shares no logic with `why` or the audit.
#pragma once
#include <functional>
#include <map>
#include <set>
#include <string>

#include "brokerd/replication/partition.h"
#include "lab/backends/sim/checks/log_mirror.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/explain/why/claims.h"

namespace brokerlab::sim {

// Something that `why` must have a finding for.
struct Trouble {
  enum class Kind {
    kSilent,
    kOffline,
    kZombie,
    kOutsideIsr,
    kWriteFails,
    kUnreadable,
    kLost,
    kDuplicated,
    kMoving,
    kDeleting,
    kGroupStopped,
    kCommitsLost,
    kFenced,
    kNoController
  };
  Kind kind{};
  TopicPartition partition;  // For a deletion, only the topic counts.
  BrokerId broker = kNoBroker;
  auto operator<=>(const Trouble&) const = default;
};
[[nodiscard]] std::string to_string(const Trouble& trouble);

class Truth {
 public:
  using Copies = std::map<lab::RecordId, std::vector<Offset>>;

  explicit Truth(Simulation& in);

  // All but kWriteFails and kGroupStopped, which only a client can show.
  [[nodiscard]] std::set<Trouble> troubles() const;

  [[nodiscard]] bool runs(BrokerId broker) const;
  [[nodiscard]] bool sends_heartbeats(BrokerId broker) const;
  [[nodiscard]] bool is_offline(const PartitionImage& partition) const;
  [[nodiscard]] const Partition* replica(BrokerId broker, const TopicPartition& id) const;
  // The replica of the recorded leader. Null unless that broker believes that it leads.
  [[nodiscard]] const Partition* leader(const TopicPartition& id) const;
  // The offsets at which that broker's drive has each record of the lab's clients.
  [[nodiscard]] const Copies& copies(BrokerId broker, const TopicPartition& id) const;
  // The acknowledged records of that partition, with their offsets.
  [[nodiscard]] std::map<lab::RecordId, Offset> acknowledged(const TopicPartition& id) const;
  // These two are 0 if the partition has no leader.
  [[nodiscard]] std::int64_t lost(const TopicPartition& id) const;
  [[nodiscard]] std::int64_t above_high_watermark(const TopicPartition& id,
                                                  Duration age_min = {}) const;

  // These are for KRaft mode. There `image.controller` is the active controller.
  [[nodiscard]] bool is_kraft() const { return simulation.cluster.mode() == ClusterMode::kKraft; }
  [[nodiscard]] bool reaches(BrokerId node, BrokerId controller) const;
  // True if that voter makes a majority with the voters that pass the test. Only those count that
  // run, and whose requests arrive before they time out.
  [[nodiscard]] bool has_majority(BrokerId voter, const std::function<bool(BrokerId)>& test) const;
  [[nodiscard]] bool can_commit() const;
  [[nodiscard]] bool is_fenced(BrokerId broker) const;
  [[nodiscard]] bool waits_to_register(BrokerId broker) const;
  [[nodiscard]] std::optional<Duration> session_left(BrokerId broker) const;

  Simulation& simulation;
  const shm::FaultTable& faults;
  MetadataImage image;
  Instant audited_at = Instant::max();  // A write that was acknowledged later is no trouble yet.

 private:
  [[nodiscard]] const lab::Ledger& ledger(const std::string& topic) const;
  void add_troubles(const PartitionImage& partition, std::set<Trouble>& found) const;

  mutable std::map<std::string, lab::Ledger> ledgers_;
  mutable std::map<std::pair<BrokerId, TopicPartition>, Copies> copies_;
};

[[nodiscard]] bool holds(const Truth& truth, const lab::Claim& claim);
// The trouble of which a claim tells, if any.
[[nodiscard]] std::optional<Trouble> trouble_in(const lab::Claim& claim);

// Sends one record with acks=all to the recorded leader. It is true if that is acknowledged
// promptly.
[[nodiscard]] bool try_write(Simulation& simulation, lab::Context& context,
                             const TopicPartition& id);

}  // namespace brokerlab::sim
