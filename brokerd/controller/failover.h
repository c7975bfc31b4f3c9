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

}  // namespace brokerlab
