#include "brokerd/base/ids.h"

#include <algorithm>

namespace brokerlab {

bool contains(const BrokerList& brokers, BrokerId broker) {
  return std::find(brokers.begin(), brokers.end(), broker) != brokers.end();
}

BrokerList without(BrokerList brokers, BrokerId broker) {
  std::erase(brokers, broker);
  return brokers;
}

std::string to_string(const BrokerList& brokers) {
  std::string text;
  for (const BrokerId broker : brokers) {
    if (!text.empty()) text += ',';
    text += std::to_string(raw(broker));
  }
  return text.empty() ? "none" : text;
}

std::string to_string(const TopicPartition& partition) {
  return partition.topic + '-' + std::to_string(partition.index);
}

std::string to_string(const Endpoint& endpoint) {
  return endpoint.host + ':' + std::to_string(endpoint.port);
}

}  // namespace brokerlab
