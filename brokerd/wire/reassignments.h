// AlterPartitionReassignments and ListPartitionReassignments: sent to the controller, to move
// replicas between brokers.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct AlterPartitionReassignmentsResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    std::optional<std::string> error_message;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.error_message);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::optional<std::string> error_message;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.error_message);
    wire.field(self.topics);
  }
};

struct AlterPartitionReassignmentsRequest {
  static constexpr Api kApi{.key = ApiKey::kAlterPartitionReassignments,
                            .version_min = 0,
                            .version_max = 0,
                            .version_flexible = 0};
  using Response = AlterPartitionReassignmentsResponse;

  struct Partition {
    std::int32_t index = 0;
    std::optional<BrokerList> target;  // Null cancels.
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.target);
    }
  };
  std::int32_t timeout_ms = 60'000;
  std::vector<Topic<Partition>> topics;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    wire.field(self.timeout_ms);
    wire.field(self.topics);
    wire.tagged(kCauseTag, self.cause);
  }
};

struct ListPartitionReassignmentsResponse {
  struct Partition {
    std::int32_t index = 0;
    BrokerList replicas;
    BrokerList adding;
    BrokerList removing;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.replicas);
      wire.field(self.adding);
      wire.field(self.removing);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::optional<std::string> error_message;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.error_message);
    wire.field(self.topics);
  }
};

struct ListPartitionReassignmentsRequest {
  static constexpr Api kApi{.key = ApiKey::kListPartitionReassignments,
                            .version_min = 0,
                            .version_max = 0,
                            .version_flexible = 0};
  using Response = ListPartitionReassignmentsResponse;

  std::int32_t timeout_ms = 60'000;
  std::optional<std::vector<Topic<std::int32_t>>> topics;  // Null means all.
  static void describe(auto& wire, auto& self) {
    wire.field(self.timeout_ms);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
