// The questions that `why` answers. Each adds what it finds, the most pressing first.
#pragma once
#include "lab/explain/why/evidence.h"

namespace brokerlab::lab {

using Explanation = std::vector<Finding>;

// Who leads it or why nobody does, and why a leader that does not work has not been replaced.
void explain_leadership(const Evidence& evidence, const PartitionStatus& partition,
                        Explanation& out);
// Which replicas are outside the ISR, which are inside despite a fault, and what that means for
// acks=all.
void explain_isr(const Evidence& evidence, const PartitionStatus& partition, Explanation& out);
// Where lost records went, and where duplicates came from.
void explain_records(const Evidence& evidence, const PartitionStatus& partition, Explanation& out);

void explain_broker(const Evidence& evidence, const BrokerStatus& broker, Explanation& out);
void explain_outage(const Evidence& evidence, Explanation& out);

[[nodiscard]] Finding explain_zombie(const Evidence& evidence, const PartitionStatus& partition,
                                     BrokerId zombie);
// Why a broker that is registered does not renew its session, with how long that has left.
[[nodiscard]] Finding explain_silence(const Evidence& evidence, const BrokerStatus& broker);

}  // namespace brokerlab::lab
