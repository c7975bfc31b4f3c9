// Metadata: which brokers there are and who leads each partition, as the asked broker believes.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct MetadataResponse {
  struct Broker {
    BrokerId id = kNoBroker;
    std::string host;
    std::int32_t port = 0;
    std::optional<std::string> rack;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.host);
      wire.field(self.port);
      if (wire.version() >= 1) wire.field(self.rack);
    }
  };
  struct Partition {
    Error error = Error::kNone;
    std::int32_t index = 0;
    BrokerId leader = kNoBroker;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    BrokerList replicas;
    BrokerList isr;
    BrokerList offline_replicas;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.index);
      wire.field(self.leader);
      if (wire.version() >= 7) wire.field(self.leader_epoch);
      wire.field(self.replicas);
      wire.field(self.isr);
      if (wire.version() >= 5) wire.field(self.offline_replicas);
    }
  };
  struct Topic {
    Error error = Error::kNone;
    std::optional<std::string> name;  // Null only for an unknown id.
    Uuid id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    std::int32_t authorized_operations = kOperationsNotAsked;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.name);
      if (wire.version() >= 10) wire.field(self.id);
      if (wire.version() >= 1) wire.field(self.is_internal);
      wire.field(self.partitions);
      if (wire.version() >= 8) wire.field(self.authorized_operations);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Broker> brokers;
  std::optional<std::string> cluster_id;
  BrokerId controller = kNoBroker;
  std::vector<Topic> topics;
  std::int32_t authorized_operations = kOperationsNotAsked;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 3) wire.field(self.throttle_time_ms);
    wire.field(self.brokers);
    if (wire.version() >= 2) wire.field(self.cluster_id);
    if (wire.version() >= 1) wire.field(self.controller);
    wire.field(self.topics);
    if (wire.version() >= 8 && wire.version() <= 10) wire.field(self.authorized_operations);
  }
};

struct MetadataRequest {
  static constexpr Api kApi{
      .key = ApiKey::kMetadata, .version_min = 0, .version_max = 12, .version_flexible = 9};
  using Response = MetadataResponse;

  struct Topic {
    Uuid id;
    std::optional<std::string> name;
    static void describe(auto& wire, auto& self) {
      if (wire.version() >= 10) wire.field(self.id);
      wire.field(self.name);
    }
  };
  std::optional<std::vector<Topic>> topics;  // Null asks for all. In version 0, so does empty.
  bool allow_auto_topic_creation = true;
  bool include_cluster_operations = false;
  bool include_topic_operations = false;
  static void describe(auto& wire, auto& self) {
    wire.field(self.topics);
    if (wire.version() >= 4) wire.field(self.allow_auto_topic_creation);
    if (wire.version() >= 8 && wire.version() <= 10) wire.field(self.include_cluster_operations);
    if (wire.version() >= 8) wire.field(self.include_topic_operations);
  }
};

}  // namespace brokerlab::wire
