// The end of a topic's deletion. Clients stop seeing the topic at once, but its znodes stay until
// the broker of every replica has confirmed that its logs are gone. So a dead broker delays the
// end, and until then the name cannot be used again. Kafka: TopicDeletionManager.
#pragma once
#include <map>
#include <set>
#include <string>

#include "brokerd/controller/decision.h"

namespace brokerlab::zookeeper {

class TopicDeletions {
 public:
  // The last confirmation removes the topic.
  void confirm(Decision& decision, const std::string& topic, BrokerId broker);
  [[nodiscard]] bool has_confirmed(const std::string& topic, BrokerId broker) const {
    return confirmed_.contains(topic) && confirmed_.at(topic).contains(broker);
  }

 private:
  // Each of these topics is hidden. This is not stored, so a new controller asks every broker
  // again.
  std::map<std::string, std::set<BrokerId>> confirmed_;
};

}  // namespace brokerlab::zookeeper
