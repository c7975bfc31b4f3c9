// Kafka's promises, held against what a simulated cluster has done. They hold as long as no
// election is unclean and no member of an ISR loses what it has written.
//
// A record counts as committed once anybody has treated it so: a leader has acknowledged it with
// acks=all, a consumer has read it, or a replica's high watermark has passed it.
#pragma once
#include <stdexcept>

#include "lab/sim/clients.h"

namespace brokerlab::sim {

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What is on a drive, as far as it is intact.
[[nodiscard]] Values values_on(const Drive& drive, const TopicPartition& partition);

// Each check throws a Violation.
class Checker {
 public:
  explicit Checker(Cluster& cluster) : cluster_(cluster) {}

  // One controller per controller epoch, one leader per leader epoch, and no replica drops a record
  // from below its own high watermark.
  void check_journal();
  // Nobody has seen another record at a committed offset, every member of the ISR holds every
  // committed record, and the producer's are there once each and in order.
  void check_records(const TopicPartition& partition, const ModelProducer& idempotent_producer,
                     const ModelConsumer& consumer);

  [[nodiscard]] const Values& committed(const TopicPartition& partition) {
    return committed_[partition];
  }

 private:
  void claim(const std::string& office, const std::string& actor);
  void witness(const TopicPartition& partition, Offset offset, const std::string& value,
               std::string_view who);
  void check_order(const TopicPartition& partition, const std::string& producer);

  Cluster& cluster_;
  std::size_t events_checked_ = 0;
  std::map<std::string, std::string> holders_;  // By office.
  std::map<TopicPartition, Values> committed_;
};

}  // namespace brokerlab::sim
