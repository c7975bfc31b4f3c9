// Bad luck and an operator's whims, drawn at random. None is among the causes for which Kafka
// admits that it loses a committed record.
#pragma once
#include "lab/sim/cluster.h"

namespace brokerlab::sim {

// One fault, one repair or one request to the controller. `partitions` are those under load.
void act_at_random(Cluster& cluster, const std::vector<TopicPartition>& partitions);

// Lifts every cut and outage, and resumes or starts every broker.
void repair_all(Cluster& cluster);

}  // namespace brokerlab::sim
