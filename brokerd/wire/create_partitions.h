// CreatePartitions: sent to the controller, to give a topic more partitions.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct CreatePartitionsResponse {
  struct Topic {
    std::string name;
    Error error = Error::kNone;
    std::optional<std::string> error_message;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.error);
      wire.field(self.error_message);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct CreatePartitionsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kCreatePartitions, .version_min = 0, .version_max = 3, .version_flexible = 2};
  using Response = CreatePartitionsResponse;

  struct Assignment {
    BrokerList replicas;
    static void describe(auto& wire, auto& self) { wire.field(self.replicas); }
  };
  struct Topic {
    std::string name;
    std::int32_t count = 0;                              // Old and new together.
    std::optional<std::vector<Assignment>> assignments;  // Of the new ones.
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.count);
      wire.field(self.assignments);
    }
  };
  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;
  bool validate_only = false;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    wire.field(self.topics);
    wire.field(self.timeout_ms);
    wire.field(self.validate_only);
    wire.tagged(kCauseTag, self.cause);
  }
};

}  // namespace brokerlab::wire
