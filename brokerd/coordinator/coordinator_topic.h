// How any broker finds a coordinator. There is no election of coordinators: a group or a
// transactional id belongs to one partition of an internal topic, and whoever leads that partition
// is its coordinator. The topic is created when a client first looks for one.
#pragma once
#include "brokerd/base/lifetime.h"
#include "brokerd/context/broker_context.h"
#include "brokerd/wire/create_topics.h"
#include "brokerd/wire/find_coordinator.h"

namespace brokerlab {

class CoordinatorTopic {
 public:
  struct Kind {
    std::string name;
    std::string subject;  // "group"
    std::string partitions_setting;
    std::string factor_setting;
    decltype(wire::CreateTopicsRequest::Topic::configs) configs;
    EventDetails needed;
    EventDetails refused;
  };

  CoordinatorTopic(BrokerContext& broker, Kind kind) : broker_(broker), kind_(std::move(kind)) {}

  // Both answer from the metadata cache.
  [[nodiscard]] wire::FindCoordinatorResponse locate(const std::string& key,
                                                     const std::string& listener);
  [[nodiscard]] TopicPartition partition_of(const std::string& key) const;

 private:
  [[nodiscard]] std::string create();

  BrokerContext& broker_;
  Kind kind_;
  std::string last_hindrance_;  // Clients ask again and again, and the journal is told once.
  std::optional<Refusal> controller_refusal_;  // With KRaft, of the last try to create the topic.
  Lifetime lifetime_;
};

}  // namespace brokerlab
