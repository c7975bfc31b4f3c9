// Kafka's promises, held against what a simulated cluster has done. They hold as long as no
// election is unclean and no member of an ISR loses what it has written.
//
// A record counts as committed once anybody has treated it so: a leader has acknowledged it with
// acks=all, a consumer has read it, or a replica's high watermark has passed it.
#pragma once
#include <set>
#include <stdexcept>

#include "lab/sim/clients.h"

namespace brokerlab::sim {

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What a drive holds of a partition, as far as it is intact.
struct StoredLog {
  Offset start{0};  // Of the first segment.
  Values values;
};
[[nodiscard]] StoredLog log_on(const Drive& drive, const TopicPartition& partition);

// Each check throws a Violation.
class Checker {
 public:
  explicit Checker(Cluster& cluster) : cluster_(cluster) {}

  // One controller per controller epoch, and one leader per leader epoch. No replica drops a record
  // from below its own high watermark, and no broker gives up because its session has expired.
  void check_journal();
  // Nobody has seen another record at a committed offset. The producer's records are there once
  // each and in order, and every member of the ISR holds those that retention has left.
  void check_records(const TopicPartition& partition, const ModelProducer& idempotent_producer,
                     const ModelConsumer& consumer);

 private:
  void claim(const std::string& office, const std::string& actor);
  void witness(const TopicPartition& partition, Offset offset, const std::string& value,
               std::string_view who);
  void check_order(const TopicPartition& partition, const std::string& producer);

  Cluster& cluster_;
  std::size_t events_checked_ = 0;
  std::map<std::string, std::string> holders_;  // By office.
  std::set<std::string> registered_;            // Since their latest start.
  std::map<TopicPartition, Values> committed_;
  std::map<TopicPartition, Offset> retained_from_;  // The highest log start of any replica.
};

}  // namespace brokerlab::sim
