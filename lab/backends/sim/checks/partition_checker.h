// Kafka's promises for one partition, held against its replicas' drives after every step.
//
// A record is committed once a leader's high watermark has passed it. From then on every member of
// the ISR must hold it, and nobody may see another at its offset.
//
// Kafka admits that some things break these promises. Each is told by the deed and not by the
// damage: a leader from outside the ISR where that was allowed, or one that has lost data. The
// checks on records then rest until the replicas agree again, and start afresh from what is left.
#pragma once
#include <map>

#include "lab/backends/sim/checks/log_mirror.h"
#include "lab/backends/sim/checks/verdict.h"
#include "lab/backends/sim/cluster.h"

namespace brokerlab {
class Partition;
}

namespace brokerlab::sim {

// A broker's answer to a client.
struct Testimony {
  BrokerId broker = kNoBroker;
  Instant asked_at;
};

// No member of its ISR is still a replica, so none keeps the committed records.
[[nodiscard]] bool is_stranded(const LeaderAndIsr& state, const BrokerList& replicas);

class PartitionChecker {
 public:
  PartitionChecker(Cluster& cluster, Verdict& verdict, TopicPartition id)
      : cluster_(cluster), verdict_(verdict), id_(std::move(id)) {}

  // From now on, a broken promise is put down to this.
  void allow(Cause cause) { allowed_ = cause; }

  void note_file_change(BrokerId broker, std::string_view appended) {
    replica(broker).log.note_change(appended);
  }
  void before_disk_loss(BrokerId broker);
  void check_recorded(const LeaderAndIsr& state, bool unclean_allowed);
  void note_replicas(const BrokerList& replicas);
  void check_drive(BrokerId broker);
  void check_replica(BrokerId broker, const Partition& partition);

  // A producer was told with acks=all, or a reader was given the record.
  void check_told(const Testimony& answer, Offset offset, const lab::RecordId& id,
                  std::string_view client);
  // Nothing was ever excused, and that broker was the true leader for all of the exchange.
  [[nodiscard]] bool vouches_for(const Testimony& answer) const;
  void tally_losses();

 private:
  struct Replica {
    LogMirror log;
    Offset checked_to{0};
    std::optional<Offset> lost_up_to;  // Its disk failed it, and it has not made up for that yet.
  };

  [[nodiscard]] Replica& replica(BrokerId broker);
  void commit(BrokerId leader, Offset from, Offset to);
  void check_order(Offset offset, const StoredRecord& record);
  [[nodiscard]] std::optional<Offset> first_lacking(BrokerId broker, Offset from, Offset to);
  void check_member(BrokerId member, Offset from);
  void object(const char* invariant, const std::string& text);
  void excuse(Cause cause);
  [[nodiscard]] bool agrees_with(const Partition& leader, BrokerId broker);
  void start_afresh_if_agreed(const Partition& leader);

  Cluster& cluster_;
  Verdict& verdict_;
  TopicPartition id_;
  std::map<BrokerId, Replica> replicas_;
  bool has_record_ = false;
  LeaderAndIsr recorded_;
  std::map<LeaderEpoch, BrokerId> leaders_;
  std::optional<Instant> led_since_;  // By the leader on record, in the epoch on record.

  Records committed_;
  std::set<Offset> compacted_away_;  // On some replica.
  Offset retained_from_{0};          // The highest log start of any leader.
  std::map<std::int64_t, std::pair<Offset, lab::RecordId>> last_by_producer_;

  std::optional<Cause> allowed_;
  std::optional<Cause> excuse_;
  std::vector<std::pair<Offset, lab::RecordId>> told_while_excused_;
  std::optional<Instant> started_afresh_at_;
};

}  // namespace brokerlab::sim
