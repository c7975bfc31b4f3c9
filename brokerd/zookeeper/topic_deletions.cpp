#include "brokerd/zookeeper/topic_deletions.h"

#include <fmt/core.h>

#include <cassert>

namespace brokerlab::zookeeper {

void TopicDeletions::confirm(Decision& decision, const std::string& topic, BrokerId broker) {
  const auto hidden = decision.image.hidden_topics.find(topic);
  if (hidden == decision.image.hidden_topics.end()) {
    assert(!confirmed_.contains(topic));
    return;  // The broker was asked twice, and this is its second answer.
  }
  std::set<BrokerId>& confirmed = confirmed_[topic];
  confirmed.insert(broker);
  for (const PartitionImage& partition : hidden->second.partitions) {
    for (const BrokerId replica : partition.replicas()) {
      if (!confirmed.contains(replica)) return;
    }
  }
  confirmed_.erase(topic);
  decision.record(RemoveTopicRecord{topic});
  decision.events.push_back(
      {.what = event::TopicDeleted{topic},
       .cause = decision.cause,
       .text = fmt::format("Every replica of {} is gone. The name is free.", topic)});
}

}  // namespace brokerlab::zookeeper
