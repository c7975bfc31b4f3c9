// The questions that `why` answers.
#pragma once
#include <string>

#include "lab/explain/why/causes.h"
#include "lab/explain/why/repair.h"

namespace brokerlab::lab {

// Each gives its findings with the most pressing first.
[[nodiscard]] Explanation explain_partition(const Evidence& evidence, const TopicPartition& id);
[[nodiscard]] Explanation explain_topic(const Evidence& evidence, const std::string& topic);
[[nodiscard]] Explanation explain_broker(const Evidence& evidence, const BrokerStatus& broker);
// During an outage, it puts a finding about that first.
void explain_outage(const Evidence& evidence, Explanation& out);

// The rest are the parts of those answers. Each adds what it finds.

// Why nobody leads, or why a leader that does not work has not been replaced.
void explain_leadership(const Evidence& evidence, const PartitionStatus& partition,
                        Explanation& out);
// Which replicas are outside the ISR, which are inside despite a fault, and what that means for
// acks=all.
void explain_isr(const Evidence& evidence, const PartitionStatus& partition, Explanation& out);
// A registered broker to which the controller has never connected.
void explain_never_told(const Evidence& evidence, const BrokerStatus& broker, Explanation& out);
void explain_move(const Evidence& evidence, const PartitionStatus& partition, Explanation& out);
void explain_losses(const Evidence& evidence, const Audit& audit, const PartitionStatus& partition,
                    Explanation& out);
// Records that cannot be read yet, and duplicates.
void explain_records(const Evidence& evidence, const Audit& audit, const PartitionStatus& partition,
                     Explanation& out);

[[nodiscard]] Finding explain_election(const Evidence& evidence, const PartitionStatus& partition);
[[nodiscard]] Finding explain_zombie(const Evidence& evidence, const PartitionStatus& partition,
                                     BrokerId zombie);
// Why a broker does not renew its session, with how long that has left.
[[nodiscard]] Finding explain_silence(const Evidence& evidence, const BrokerStatus& broker);

// What keeps the controller's requests from reaching that broker.
[[nodiscard]] Obstacles obstacles_to_orders(const Evidence& evidence, BrokerId broker);
// What keeps that follower from copying from the recorded leader.
[[nodiscard]] Obstacles obstacles_to_fetching(const Evidence& evidence,
                                              const PartitionStatus& partition, BrokerId follower);
// Adds to a finding why that replica left the ISR, and what keeps it out.
void explain_absence(const Evidence& evidence, const PartitionStatus& partition, BrokerId id,
                     Finding& finding);
// Adds to a finding the leaders that began without those records, and why each lacked them. Returns
// false if the journals show none.
bool explain_terms(const Evidence& evidence, const TopicPartition& id, const WriteRange& range,
                   LeaderEpoch written_in, Finding& finding);
// The change since which that replica has been outside the ISR.
[[nodiscard]] const JournalEntry* departure_from_isr(const Evidence& evidence,
                                                     const TopicPartition& id, BrokerId replica,
                                                     std::optional<EventId> before = std::nullopt);
// Nothing unless the leader's own ISR is smaller than min.insync.replicas.
[[nodiscard]] std::optional<claim::BelowMinIsr> below_min_isr(const Evidence& evidence,
                                                              const PartitionStatus& partition);

}  // namespace brokerlab::lab
