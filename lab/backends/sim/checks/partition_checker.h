// Checks Kafka's promises for one partition. After every step it compares them with what is on the
// drives of the replicas.
//
// A record is committed once a leader's high watermark has passed it. From then on every member of
// the ISR, and every eligible leader replica, must hold it, and nobody may see another record at
// its offset.
//
// Kafka admits that some actions break these promises. The checker excuses a loss only if it saw
// the action that allows it, such as an unclean election, or a leader that has lost data. The
// checks on records then pause until the replicas agree again, and start again from the records
// that are left.
#pragma once
#include <map>

#include "lab/backends/sim/checks/check_results.h"
#include "lab/backends/sim/checks/log_mirror.h"
#include "lab/backends/sim/cluster.h"

namespace brokerlab {
class Partition;
}

namespace brokerlab::sim {

// Which broker answered a client, and when the client asked.
struct AnswerOrigin {
  BrokerId broker = kNoBroker;
  Instant asked_at;
};

// It is true if no member of the ISR is still a replica, so that none keeps the committed records.
[[nodiscard]] bool is_stranded(const LeaderAndIsr& state, const BrokerList& replicas);

class PartitionChecker {
 public:
  PartitionChecker(Cluster& cluster, CheckResults& results, TopicPartition id)
      : cluster_(cluster), results_(results), id_(std::move(id)) {}

  // From now on, a broken promise counts as a loss with this cause, and not as a violation.
  void allow(LossCause cause) { allowed_ = cause; }

  void note_file_change(BrokerId broker, std::string_view appended) {
    replica(broker).log.note_change(appended);
  }
  void before_disk_loss(BrokerId broker);
  // In KRaft mode, the controller must by now have stopped counting on what this broker has lost.
  void note_unfencing(BrokerId broker);
  void check_recorded(const LeaderAndIsr& state, bool unclean_allowed);
  void note_replicas(const BrokerList& replicas);
  void check_drive(BrokerId broker);
  void check_replica(BrokerId broker, const Partition& partition);

  // A producer was told with acks=all, or a reader was given the record.
  void check_told(const AnswerOrigin& answer, Offset offset, const lab::RecordId& id,
                  std::string_view client);
  // It is true if no loss was ever excused, and that broker was the recorded leader from the
  // request to the answer.
  [[nodiscard]] bool must_be_right(const AnswerOrigin& answer) const;
  void count_losses();

 private:
  struct Replica {
    LogMirror log;
    Offset checked_to{0};
    // It lost data below this offset, and has not copied it again.
    std::optional<Offset> lost_up_to;
    bool has_lost_data = false;         // At any time.
    EventId role = EventId::kNone;      // The event of its role at the last check,
    std::optional<LeaderEpoch> led_in;  // and the epoch, if that role was the leader's.
  };

  [[nodiscard]] Replica& replica(BrokerId broker);
  void check_election(const LeaderAndIsr& before, bool unclean_allowed);
  void note_role(BrokerId broker, const Partition& partition);
  void commit(BrokerId leader, Offset from, Offset to);
  void check_order(Offset offset, const StoredRecord& record);
  [[nodiscard]] std::optional<Offset> first_lacking(BrokerId broker, Offset from, Offset to);
  [[nodiscard]] BrokerList complete_replicas() const;
  void check_member(BrokerId member, Offset from);
  void report(const char* invariant, const std::string& text);
  void excuse(LossCause cause);
  [[nodiscard]] bool agrees_with(const Partition& leader, BrokerId broker);
  void restart_checks_if_agreed(const Partition& leader);

  Cluster& cluster_;
  CheckResults& results_;
  TopicPartition id_;
  std::map<BrokerId, Replica> replicas_;
  bool has_record_ = false;
  LeaderAndIsr recorded_;
  BrokerList assigned_;
  // As in Kafka, a move leaves the replicas that it removes in the ELR, although they are deleted.
  std::set<BrokerId> moved_away_;
  std::map<LeaderEpoch, BrokerId> leaders_;
  std::optional<Instant> led_since_;  // When the recorded leader began to lead the recorded epoch.

  StoredRecords committed_;
  std::set<Offset> compacted_away_;  // Compaction has removed these on at least one replica.
  Offset retained_from_{0};          // The highest log start of any leader.
  std::map<std::int64_t, std::pair<Offset, lab::RecordId>> last_by_producer_;

  std::optional<LossCause> allowed_;
  std::optional<LossCause> excuse_;
  std::vector<std::pair<Offset, lab::RecordId>> told_while_excused_;
  std::optional<Instant> restarted_at_;
};

}  // namespace brokerlab::sim
