// Ways to name brokers: an id, `controller`, `leader:orders-0`, `follower:orders-0`,
// `coordinator:GROUP`, `txn-coordinator:ID`, `rack:a` or `all`, or several of these with
// commas between.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/snapshot.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// Brokers connect from 127.0.1.ID, which has room for no more.
inline constexpr int kBrokerIdMax = 254;

[[nodiscard]] Type broker_type();
[[nodiscard]] const std::vector<std::string>& selector_names();
[[nodiscard]] bool selects_all(const std::vector<std::string>& selectors);  // One of them is `all`.

// The partition of __transaction_state whose leader coordinates that transactional id. Null if the
// topic does not exist.
[[nodiscard]] const PartitionStatus* home_of_transaction(const Snapshot& cluster,
                                                         const std::string& id);

// The partition whose leader is the group's coordinator. Null if __consumer_offsets does not exist
// yet.
[[nodiscard]] const PartitionStatus* home_of_group(const Snapshot& cluster,
                                                   const std::string& group);

// The brokers that match at present, which may be none. An id is returned as it is, known or not.
[[nodiscard]] BrokerList match_brokers(const Snapshot& cluster, const std::string& selector);

// Brokers of this lab, each once. Throws Refused if a selector matches no broker.
[[nodiscard]] BrokerList select_brokers(const Snapshot& cluster,
                                        const std::vector<std::string>& selectors);
// It also throws Refused if the selector matches several brokers.
[[nodiscard]] const BrokerStatus& select_broker(const Snapshot& cluster,
                                                const std::string& selector);
// Selectors find KRaft's controllers too. This throws Refused for a node that is only that.
const BrokerStatus& require_broker(const BrokerStatus& node);

}  // namespace brokerlab::lab
