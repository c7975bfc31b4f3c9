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
// Puts first what concerns the whole cluster: an outage, or that no controller can commit.
void explain_cluster(const Evidence& evidence, Explanation& out);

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

// What keeps the controller's decisions from reaching that broker.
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

// The rest are for KRaft mode.

// Why no controller can commit, and which decisions wait for that.
void explain_quorum(const Evidence& evidence, Explanation& out);
// Its role in the quorum, with the election that gave it that role.
void explain_voter(const Evidence& evidence, const BrokerStatus& voter, Explanation& out);
// That it is fenced, or stopping.
void explain_kraft_membership(const Evidence& evidence, const BrokerStatus& node, Explanation& out);
// Adds to the finding about a silent broker what becomes of its session or its registration.
void explain_kraft_session(const Evidence& evidence, const BrokerStatus& broker, Finding& finding);
// Adds to the finding about an offline partition for whom that waits.
void explain_empty_isr(const Evidence& evidence, const PartitionStatus& partition,
                       const JournalEntry* loss_of_leader, Finding& finding);
// If a node has ever exited for that reason.
void explain_lost_metadata(const Evidence& evidence, Explanation& out);
// Nothing unless the topic is missing because its records in the metadata log have been lost.
[[nodiscard]] std::optional<Finding> explain_forgotten_topic(const Evidence& evidence,
                                                             const std::string& topic);
[[nodiscard]] Claim why_not_live(const Evidence& evidence,
                                 BrokerId broker);  // Fenced or NotRegistered.
// False if the broker took that role from the metadata of its last process. Its port is closed
// then, and it loses the role when it registers.
[[nodiscard]] bool could_serve_term(const Evidence& evidence, const JournalEntry& role);

}  // namespace brokerlab::lab
