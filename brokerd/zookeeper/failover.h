// What a controller in ZooKeeper mode does when brokers come and go. A replica list never changes
// here, and no data is copied: a dead broker's replicas wait for it. Kafka: KafkaController.
#pragma once
#include "brokerd/controller/decision.h"
#include "brokerd/wire/controlled_shutdown.h"

namespace brokerlab::zookeeper {

// A new controller handles everything that happened while there was no controller.
void take_over(Decision& decision, bool host_crashed);

void on_brokers_started(Decision& decision, const std::vector<BrokerInfo>& started);
void on_brokers_failed(Decision& decision, const BrokerList& failed);

// Tries an election for every partition that is offline or has never had a leader, or only for
// those of `topic`. No timer tries again: the next try needs another event.
void elect_for_leaderless(Decision& decision, const std::optional<std::string>& topic = {});

[[nodiscard]] wire::ControlledShutdownResponse shut_down_broker(
    Decision& decision, const wire::ControlledShutdownRequest& request);

}  // namespace brokerlab::zookeeper
