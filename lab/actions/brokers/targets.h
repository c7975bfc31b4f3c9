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

// Those of BROKER that `fits`. The others are passed over with a note that ends in `otherwise`,
// such as "is already down". If that leaves none, and BROKER was not `all`, it throws Refused.
[[nodiscard]] BrokerList select_targets(Context& context, const Snapshot& cluster,
                                        const Arguments& arguments,
                                        const std::function<bool(const BrokerStatus&)>& fits,
                                        std::string_view otherwise);

// Journals "Broker ID " + `what`.
EventId record_action(Context& context, std::string kind, BrokerId broker, std::string_view what,
                      std::vector<Fact> facts = {});

// Says "VERB brokers 1 and 2." and then `more`.
[[nodiscard]] Output report_action(std::string_view verb, const BrokerList& brokers,
                                   std::string_view more = "");

// Gives each of BROKER the fault, which is not a cut, and journals that as an event of this kind.
[[nodiscard]] Output give_fault(Context& context, const Arguments& arguments,
                                const std::string& kind, shm::Fault fault);

// SIGKILL for them all at once. Returns when they are gone.
void kill_brokers(Context& context, const Snapshot& cluster, const BrokerList& brokers,
                  const std::string& kind, std::string_view what);

}  // namespace brokerlab::lab
