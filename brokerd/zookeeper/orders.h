// Which brokers must be told what, after a decision. In ZooKeeper mode a broker does not read the
// records. It knows only what the controller sends to it.
#pragma once
#include <map>
#include <set>

#include "brokerd/controller/decision.h"

namespace brokerlab::zookeeper {

// Every partition that is named here is in the image.
struct Orders {
  using Partitions = std::set<TopicPartition>;

  std::map<BrokerId, Partitions> roles;  // For LeaderAndIsr. Each of them has had a leader.
  Partitions changed;                    // For UpdateMetadata, which goes to all brokers.
  bool brokers_changed = false;          // UpdateMetadata is sent even if `changed` is empty.
  bool repeat_deletions = false;         // The requests for every hidden topic are sent.
};

// `newcomers` are the brokers that must be told everything, as if they knew nothing.
[[nodiscard]] Orders orders_for(const Decision& decision, const std::set<BrokerId>& newcomers = {});

}  // namespace brokerlab::zookeeper
