// What the controller does as brokers come and go. A replica list never changes here, and no data
// is copied anywhere: a dead broker's replicas simply wait for it. Kafka: KafkaController.
#pragma once
#include "brokerd/controller/decision.h"
#include "brokerd/wire/controlled_shutdown.h"

namespace brokerlab {

// A new controller makes up for whatever happened while there was none.
void take_over(Decision& decision, bool host_crashed);

void on_brokers_started(Decision& decision, const std::vector<BrokerInfo>& started);
void on_brokers_failed(Decision& decision, const BrokerList& failed);
// Tells a broker everything, as if it knew nothing.
void brief(Decision& decision, BrokerId broker);

[[nodiscard]] wire::ControlledShutdownResponse shut_down_broker(
    Decision& decision, const wire::ControlledShutdownRequest& request);

// Tries every partition whose leader is not registered. Nothing retries on a timer.
void elect_for_leaderless(Decision& decision);
// False if nobody could be elected. It is unclean if need be, where the topic's settings allow.
bool elect_leader(Decision& decision, PartitionInfo& partition);
bool elect_leader(Decision& decision, PartitionInfo& partition, bool allow_unclean);
// `reason` completes "Broker 2 ...".
void take_replica_offline(Decision& decision, PartitionInfo& partition, BrokerId replica,
                          std::string_view reason);

// Records an election and gives the roles. `rule` says why the winner won.
void install_leader(Decision& decision, PartitionInfo& partition, const LeaderAndIsr& next,
                    const std::string& strategy, std::string_view rule);

}  // namespace brokerlab
