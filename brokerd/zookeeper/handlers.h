// The requests that only ZooKeeper mode has. The controller sends LeaderAndIsr, StopReplica and
// UpdateMetadata to brokers, and a stopping broker sends ControlledShutdown to the controller.
#pragma once
#include "brokerd/api/call.h"
#include "brokerd/zookeeper/config_watcher.h"

namespace brokerlab::zookeeper {

// `last_controller` gets the controller's addresses from each UpdateMetadata that has them.
[[nodiscard]] api::Routes mode_routes(ConfigWatcher& configs, BrokerInfo& last_controller);

}  // namespace brokerlab::zookeeper
