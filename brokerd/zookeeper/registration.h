// A broker's first steps in the registry.
#pragma once
#include <functional>
#include <optional>
#include <string>

#include "brokerd/seam/platform.h"
#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::zookeeper {

// How long a broker with these settings waits for the registry when it starts.
[[nodiscard]] Duration connection_timeout(const Properties& properties);

// Creates the top-level znodes and the cluster id if they are missing, and passes that id to
// `done`. `on_answer` is called whenever the registry has been read.
void find_or_create_cluster(Platform platform, const std::function<void()>& on_answer,
                            const std::function<void(const std::string&)>& done);

struct RegistrationResult {
  std::optional<BrokerEpoch> epoch;
  std::string refusal;  // Why there is no epoch.
};

// Creates the ephemeral node /brokers/ids/ID. As long as that exists, the broker counts as alive.
// If an earlier process's session still holds it, Kafka does not wait: the broker exits.
void register_broker(Platform platform, const BrokerInfo& self, EventId cause,
                     const std::function<void(const RegistrationResult&)>& done);

}  // namespace brokerlab::zookeeper
