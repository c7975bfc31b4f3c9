// DescribeCluster: the brokers and the controller, without the topics.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

inline constexpr std::int8_t kBrokerEndpoints = 1;
inline constexpr std::int8_t kControllerEndpoints = 2;

struct DescribeClusterResponse {
  struct Broker {
    BrokerId id = kNoBroker;
    std::string host;
    std::int32_t port = 0;
    std::optional<std::string> rack;
    bool is_fenced = false;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.host);
      wire.field(self.port);
      wire.field(self.rack);
      if (wire.version() >= 2) wire.field(self.is_fenced);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::optional<std::string> error_message;
  std::int8_t endpoint_type = kBrokerEndpoints;
  std::string cluster_id;
  BrokerId controller = kNoBroker;
  std::vector<Broker> brokers;
  std::int32_t authorized_operations = kOperationsNotAsked;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.error_message);
    if (wire.version() >= 1) wire.field(self.endpoint_type);
    wire.field(self.cluster_id);
    wire.field(self.controller);
    wire.field(self.brokers);
    wire.field(self.authorized_operations);
  }
};

struct DescribeClusterRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDescribeCluster, .version_min = 0, .version_max = 2, .version_flexible = 0};
  using Response = DescribeClusterResponse;

  bool include_cluster_operations = false;
  std::int8_t endpoint_type = kBrokerEndpoints;
  bool include_fenced_brokers = false;
  static void describe(auto& wire, auto& self) {
    wire.field(self.include_cluster_operations);
    if (wire.version() >= 1) wire.field(self.endpoint_type);
    if (wire.version() >= 2) wire.field(self.include_fenced_brokers);
  }
};

}  // namespace brokerlab::wire
