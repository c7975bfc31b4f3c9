// What the commands that act on brokers have in common.
#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "lab/cluster/context.h"
#include "lab/cluster/selectors.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Parameter brokers_parameter(Count count = Count::kAtLeastOne);  // Named BROKER.

// The brokers named by BROKER for which `fits` is true. Each other broker is skipped with a note
// that ends in `otherwise`, such as "is already down". If none is left, and BROKER was not `all`,
// it throws Refused.
[[nodiscard]] BrokerList select_targets(Context& context, const Snapshot& cluster,
                                        const Arguments& arguments,
                                        const std::function<bool(const BrokerStatus&)>& fits,
                                        std::string_view otherwise);

// Records an event with the text "Broker ID " or "Controller ID ", and then `predicate`.
EventId record_action(Context& context, EventDetails what, BrokerId broker,
                      std::string_view predicate);

// Says "VERB brokers 1 and 2." and then `more`.
[[nodiscard]] Output report_action(const Snapshot& cluster, std::string_view verb,
                                   const BrokerList& brokers, std::string_view more = "");

// Gives the fault to each broker named by BROKER, and records an event. The fault must not be a
// cut or a delay.
[[nodiscard]] Output give_fault(Context& context, const Arguments& arguments, shm::Fault fault);

// Sends SIGKILL to all these brokers at once, and returns when they are gone.
void kill_brokers(Context& context, const Snapshot& cluster, const BrokerList& brokers,
                  const EventDetails& what, std::string_view predicate);

}  // namespace brokerlab::lab
