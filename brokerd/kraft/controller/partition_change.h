// The next state of one partition in KRaft mode. Every change takes the same four steps, whatever
// its occasion: end a finished reassignment, work out the ELR, hold an election, and raise the
// leader epoch if need be. No step compares logs. Kafka: PartitionChangeBuilder.
//
// An ISR that is smaller than min.insync.replicas stops the high watermark. So a replica that
// leaves such an ISR still has every committed record, and may lead later. Those replicas are the
// eligible leader replicas, or ELR. The ISR may therefore become empty.
#pragma once
#include "brokerd/kraft/metadata/records.h"
#include "brokerd/metadata/image.h"

namespace brokerlab::kraft {

enum class Election {
  kOnline,     // The leader stays if it can.
  kPreferred,  // The first replica leads if it can.
  kUnclean,    // As kOnline, but in the end any replica may lead.
};

// What an occasion asks of a partition. It begins as the partition's present state.
struct PartitionGoal {
  explicit PartitionGoal(const PartitionImage& partition)
      : assignment(partition.assignment),
        isr(partition.state->isr),
        recovering(partition.state->recovering) {}

  Assignment assignment;  // Its directories do not count.
  BrokerList isr;
  bool recovering;
  Election election = Election::kOnline;
  BrokerId distrusted = kNoBroker;  // This replica may have lost records, so it is not eligible.
};

// Ends a reassignment whose new replicas have all caught up.
void finish_reassignment_if_ready(Assignment& assignment, BrokerList& isr);

[[nodiscard]] BrokerList next_elr(const LeaderAndIsr& state, const BrokerList& next_isr,
                                  std::size_t min_isr, BrokerId distrusted);

struct Winner {
  BrokerId leader = kNoBroker;
  bool is_unclean = false;
};
// `next` has the old leader, and the new ISR and ELR. `usable` are the replicas that could lead, in
// the order of the replica list.
[[nodiscard]] Winner choose_leader(const LeaderAndIsr& next, const BrokerList& usable,
                                   BrokerId preferred, Election election);

// The record that leads to the goal, without its ids and directories. It may change nothing.
[[nodiscard]] record::PartitionChange change_towards(const PartitionImage& partition,
                                                     PartitionGoal goal, const BrokerList& usable,
                                                     std::size_t min_isr);

}  // namespace brokerlab::kraft
